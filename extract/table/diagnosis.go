package table

import "time"

// Evidence is a row of the evidence table.
type Evidence struct {
	Kind        ArtifactKind `col:"kind" doc:"The kind of artifact that holds it, as in artifacts.kind."`
	Signature   string       `col:"signature" doc:"Signature of the message."`
	Pattern     string       `col:"pattern" doc:"The message with its variable parts masked."`
	Level       Level        `col:"level" doc:"Its highest level."`
	Stage       Stage        `col:"stage" doc:"The install stage in which it was last seen."`
	Component   string       `col:"component" doc:"The program, operator, object or test that it is about."`
	Occurrences int64        `col:"occurrences" doc:"Times that it was seen."`
	Artifact    string       `col:"artifact" doc:"The file in which it was first seen."`
	Line        int64        `col:"line,optional" doc:"Line in that file."`
	LastSeen    time.Time    `col:"last_seen" doc:"When it was last seen."`
	Recovered   bool         `col:"recovered" doc:"True where the run went on past it."`
	Sample      string       `col:"sample" doc:"The record itself; kept for failed runs only."`
}

// Category is the broad reason for a failure.
type Category string

// The categories.
const (
	CategoryQuota       Category = "quota"
	CategoryCredentials Category = "credentials"
	CategoryCloud       Category = "cloud"
	CategoryConfig      Category = "config"
	CategoryImage       Category = "image"
	CategoryNetwork     Category = "network"
	CategoryBootstrap   Category = "bootstrap"
	CategoryOperator    Category = "operator"
	CategoryCrash       Category = "crash"
	CategoryCI          Category = "ci"
	CategoryTest        Category = "test"
	CategoryUnknown     Category = "unknown"
)

// Basis says how a finding was reached, and so how far to trust it.
type Basis string

// The bases of a finding.
const (
	// BasisRule is a match of a built-in or user's rule.
	BasisRule Basis = "rule"
	// BasisStructure is a crash, a failing operator or a failing assertion.
	BasisStructure Basis = "structure"
	// BasisContrast is an error that comparable passing runs lack. Only the causes view gives it.
	BasisContrast Basis = "contrast"
	// BasisSymptom says where the run stopped but not why.
	BasisSymptom Basis = "symptom"
	// BasisLead is an error that no rule knows; contrast may promote it.
	BasisLead Basis = "lead"
	// BasisMissing says that nothing that was read shows why.
	BasisMissing Basis = "missing"
)

// Finding is a row of the findings table.
type Finding struct {
	Rank      int64        `col:"rank" doc:"1 for the likeliest cause."`
	CauseID   string       `col:"cause_id" doc:"Names the cause, the same across runs, jobs and platforms."`
	Category  Category     `col:"category" doc:"quota, credentials, cloud, config, image, network, bootstrap, operator, crash, ci, test or unknown."`
	Component string       `col:"component" doc:"The operator, program or step at fault."`
	Title     string       `col:"title" doc:"The cause in a few words."`
	Message   string       `col:"message" doc:"The evidence: the whole record, or for a very long one the part that matters."`
	Artifact  string       `col:"artifact" doc:"The file that holds the evidence."`
	Line      int64        `col:"line,optional" doc:"Line in that file."`
	Kind      ArtifactKind `col:"kind" doc:"The kind of that file."`
	Signature string       `col:"signature" doc:"Signature of the evidence."`
	Basis     Basis        `col:"basis" doc:"rule; structure (a crash, operator or assertion); contrast; symptom (where, not why); lead (an error that no rule knows); missing (nothing shows why)."`
	Rule      string       `col:"rule" doc:"Id of the rule that matched."`
	Advice    string       `col:"advice" doc:"What to do about it."`
	Owner     string       `col:"owner" doc:"The owner that the rule names."`
	Bug       string       `col:"bug" doc:"The bug link that the rule names."`
}
