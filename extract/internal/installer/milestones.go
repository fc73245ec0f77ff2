package installer

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

const waiting = "Waiting up to "

// The finer stages.
const (
	networkStage      = "network"
	machinesStage     = "machines"
	apiStage          = "api"
	controlPlaneStage = "control_plane"
	etcdMemberStage   = "etcd_member_removal"
	destroyStage      = "bootstrap_destroy"
	stableStage       = "operators_stable"
	consoleStage      = "console"
	hostsStage        = "hosts"
)

// milestone follows the lines that mark progress, and reports whether this is one.
func (w *watcher) milestone(l *format.Line) bool {
	text := l.Text
	if len(text) < 8 {
		return false
	}
	var found bool
	switch text[0] {
	case 'O':
		found = w.banner(l)
	case 'W':
		found = format.HasPrefix(text, waiting) && w.wait(l) || w.agentMilestone(l)
	case 'A', 'B', 'C', 'D', 'F', 'G', 'I', 'M', 'N', 'P', 'S', 'a', 'c':
		found = w.reached(l) || w.agentMilestone(l)
	}
	if found {
		w.endJoin()
		l.Known = true
	}
	return found
}

func (w *watcher) banner(l *format.Line) bool {
	version, found := bytes.CutPrefix(l.Text, []byte("OpenShift Installer "))
	if !found || bytes.IndexByte(version, ' ') >= 0 {
		return false
	}
	w.version = string(version)
	// "create cluster" prints the banner again when the infrastructure is done.
	if c := w.command; c == nil || c.stage != table.StageInfrastructure || c.result != "" {
		w.begin(l)
	}
	return true
}

func (w *watcher) wait(l *format.Line) bool {
	switch text := l.Text; {
	case format.Contains(text, "for network infrastructure"):
		w.enter(l, table.StageInfrastructure).open(l, networkStage, table.StageInfrastructure)
	case format.Contains(text, "for machines"):
		w.enter(l, table.StageInfrastructure).open(l, machinesStage, table.StageInfrastructure)
	case format.Contains(text, "for the Kubernetes API"):
		w.restartIfPast(l, apiStage)
		w.enter(l, table.StageBootstrap).open(l, apiStage, table.StageBootstrap)
	case format.Contains(text, "for bootstrapping to complete") || format.Contains(text, "for the bootstrap-complete event"):
		c := w.enter(l, table.StageBootstrap)
		c.open(l, controlPlaneStage, table.StageBootstrap)
		// This wait sets a new deadline for the whole stage.
		whole := c.find(string(table.StageBootstrap))
		if timeout := timeoutOf(text); timeout != nil {
			whole.TimeoutS = new(*timeout + *cmp.Or(format.Between(whole.start, l.Time), new(0.0)))
		}
	case format.Contains(text, "bootstrap etcd member"):
		w.progress(l, table.StageBootstrap).open(l, etcdMemberStage, table.StageBootstrap)
	case format.Contains(text, "to initialize"):
		w.restartIfPast(l, string(table.StageOperators))
		w.enter(l, table.StageOperators)
	case format.Contains(text, "each cluster operator has finished"):
		w.enter(l, table.StageOperators).open(l, stableStage, table.StageOperators)
	case format.Contains(text, "openshift-console route"):
		w.enter(l, table.StageOperators).open(l, consoleStage, table.StageOperators)
	default:
		return false
	}
	return true
}

// restartIfPast starts a new command where a stage comes a second time, after one that stopped without a word.
func (w *watcher) restartIfPast(l *format.Line, stage string) {
	if w.command != nil && w.command.find(stage) != nil {
		w.begin(l)
	}
}

// enter makes progress in a stage, and opens its span if it is new.
func (w *watcher) enter(l *format.Line, stage table.Stage) *command {
	c := w.progress(l, stage)
	c.open(l, string(stage), "")
	if stage == table.StageInfrastructure {
		// The timeout of a finer stage is not that of the whole.
		c.find(string(stage)).TimeoutS = nil
	}
	return c
}

func (w *watcher) reached(l *format.Line) bool {
	switch text := l.Text; {
	case format.HasAnyPrefix(text, "Creating infrastructure resources", "Creating cluster..."):
		w.restartIfPast(l, string(table.StageInfrastructure))
		w.creating(l).openConfig()
		w.enter(l, table.StageInfrastructure)
	case format.HasAnyPrefix(text, "Network infrastructure is ready", "Control-plane machines are ready"):
		w.progress(l, table.StageInfrastructure).close(l.Time, table.OutcomeSuccess, finer)
	case format.HasPrefix(text, "API v") && format.HasSuffix(text, " up"), format.HasPrefix(text, "Bootstrap etcd member has been removed"):
		w.progress(l, table.StageBootstrap).close(l.Time, table.OutcomeSuccess, finer)
	case format.HasAnyPrefix(text, "Bootstrap status: complete", "It is now safe to remove the bootstrap", "Bootstrap is complete", "cluster bootstrap is complete",
		"added bootstrap-complete", "Finished destroying bootstrap resources"):
		c := w.progress(l, table.StageBootstrap)
		c.close(l.Time, table.OutcomeSuccess, every)
		c.bootstrapped = format.HasAnyPrefix(text, "It is now safe", "cluster bootstrap is complete")
	case format.HasPrefix(text, "Destroying the bootstrap resources"):
		c := w.progress(l, table.StageBootstrap)
		c.close(l.Time, table.OutcomeSuccess, every)
		c.open(l, destroyStage, table.StageBootstrap)
	case format.HasAnyPrefix(text, "Cluster is initialized", "All cluster operators have completed progressing"):
		w.progress(l, table.StageOperators).close(l.Time, table.OutcomeSuccess, finer)
	case format.HasPrefix(text, "Checking to see if there is a route at openshift-console"):
		w.enter(l, table.StageOperators).open(l, consoleStage, table.StageOperators)
	case format.HasPrefix(text, "Install complete!"):
		c := w.progress(l, "")
		c.close(l.Time, table.OutcomeSuccess, every)
		c.result = table.Success
	case format.HasPrefix(text, "Still waiting for the cluster to initialize"), format.HasPrefix(text, "Still waiting for the Kubernetes API"):
		w.stillWaiting(l)
	case format.HasPrefix(text, "Consuming ") && format.HasSuffix(text, "from target directory"):
		w.creating(l)
	case format.HasPrefix(text, "Generated ISO at ") || l.Level == table.Info && format.Contains(text, " created in: "):
		w.progress(l, table.StageConfig)
	default:
		return false
	}
	return true
}

func (w *watcher) stillWaiting(l *format.Line) {
	stage := table.StageBootstrap
	if format.Contains(l.Text[:len("Still waiting for the cluster")], "cluster") {
		stage = table.StageOperators
	}
	c := w.creating(l)
	if c.stage != stage {
		// The agent installer, or an excerpt, does not announce the wait.
		w.enter(l, stage)
	}
	c.stillWaiting = &format.Clue{Role: table.RoleLog, Level: l.Level, Text: string(l.Text), Line: l.Number, LastTime: l.Time}
}

// agentMilestone follows the agent-based installer, which has no infrastructure stage: it waits for hosts.
func (w *watcher) agentMilestone(l *format.Line) bool {
	switch text := l.Text; {
	case format.HasAnyPrefix(text, "Waiting for cluster install to initialize", "Cluster is not ready for install"):
		if c := w.creating(l); c.stage != table.StageBootstrap {
			w.enter(l, table.StageBootstrap).open(l, hostsStage, table.StageBootstrap)
		}
	case format.HasAnyPrefix(text, "Cluster installation in progress", "Preparing cluster for installation", "Bootstrap Kube API Initialized", "Cluster Kube API Initialized"):
		w.enter(l, table.StageBootstrap).close(l.Time, table.OutcomeSuccess, finer)
	default:
		return false
	}
	return true
}

// endsProvisioning recognises an error of Terraform or of the provider. Terraform's warnings have that level too.
func endsProvisioning(text []byte, c *command) bool {
	if c == nil {
		return format.HasAnyPrefix(text, "Error: ", "│ Error: ")
	}
	return c.stage == table.StageInfrastructure && !format.Indented(text) && !format.Contains(text, "Warning: ") && format.Contains(text, ": ") && format.Trouble.InBytes(text)
}

// ordinary reads a line that marks neither progress nor failure.
func (w *watcher) ordinary(l *format.Line) {
	c := w.command
	switch text := l.Text; {
	case l.Level == table.Debug && format.HasAnyPrefix(format.Unindent(text), "Loading ", "Fetching ", "Reusing ", "Generating ", "Using ", "Purging ", "On-disk "):
		l.Known = true
	case c != nil && c.gathering && l.Level == table.Debug:
		// The gather script's own troubles.
		l.Known = true
	case l.Level == table.Error && endsProvisioning(text, c):
		if c == nil {
			c = w.beginLate(l)
			c.stage, w.file.Segment().Stage = table.StageInfrastructure, table.StageInfrastructure
		}
		c.doomed, c.lastLine = true, l.Number
	case l.Level == table.Error && format.HasPrefix(text, "Validation failure found for "):
		c = w.creating(l)
		c.doomed = true
	case c != nil && c.inTimings:
		c.timing(text)
	case c != nil && format.HasPrefix(text, "Time elapsed per stage:"):
		c.inTimings = true
	case format.HasPrefix(text, "Running process: ") && format.Contains(text, " infrastructure provider"):
		provider, _ := format.Word(text[len("Running process: "):])
		w.file.Run.SawProvider(string(provider))
	case format.HasPrefix(text, "Created manifest *") && format.Contains(text, "Machine, "):
		kind, _, _ := strings.Cut(string(text), "Machine, ")
		w.file.Run.SawProvider(strings.ToLower(kind[strings.LastIndexByte(kind, '.')+1:]))
	}
}
