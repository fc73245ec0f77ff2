package extract

import (
	"path"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/table"
)

// Need says when a file of a CI run is fetched.
type Need int

// The needs.
const (
	Never Need = iota
	// Metadata is read first, and says whether the run has finished.
	Metadata
	Always
	// IfHeavy is read as Options.Heavy says.
	IfHeavy
)

// NeedOf decides by its path whether a file of a CI run is fetched. An install
// run has thousands of objects, so this is a list of what is wanted.
func NeedOf(name string) Need {
	base := uncompressedBase(name)
	switch {
	case IsSecret(name) || whyUnwanted(name) != "":
		return Never
	case name == "started.json" || name == "finished.json" || name == "prowjob.json" || strings.HasSuffix(name, "zuul-info/inventory.yaml") || base == "job-output.txt":
		return Metadata
	case strings.Contains(name, "must-gather") && (strings.HasSuffix(base, ".tar") || strings.HasSuffix(base, ".tgz")) || isInMustGather(name):
		return IfHeavy
	case base == "ci-operator-step-graph.json" || base == "install-status.txt":
		return Always
	}
	switch kindOf(name) {
	case table.KindBuildLog, table.KindStepLog, table.KindInstallLog, table.KindJUnit, table.KindResources, table.KindBundle:
		return Always
	case table.KindPodLog, table.KindJournal:
		return IfHeavy
	}
	switch {
	case base == "ci-operator.log" || !strings.HasSuffix(base, ".log"):
		return Never
	case strings.Contains(base, "ansible") || strings.Contains(base, "terraform"):
		return Always
	}
	return IfHeavy
}

// IsSecret reports whether a file is never opened, because files of its name hold credentials.
func IsSecret(name string) bool {
	base := strings.ToLower(uncompressedBase(name))
	stem, ext := strings.TrimSuffix(base, path.Ext(base)), path.Ext(base)
	if ext == ".log" {
		return false
	}
	isManifest := ext == ".yaml" || ext == ".yml" || ext == ".json" || ext == "" || ext == ".txt"
	isNamedSecret := stem == "secrets" || stem == "secret" || strings.HasSuffix(stem, "pull-secret") || strings.HasSuffix(stem, "pull_secret") ||
		stem == "kubeconfig" || strings.HasPrefix(stem, "kubeconfig-") || stem == "install-config"
	switch {
	case isManifest && (isNamedSecret || hasFolder(name, "secrets")):
		return true
	case slices.Contains([]string{".key", ".pem", ".ign", ".kubeconfig", ".tfstate", ".tfvars"}, ext):
		return true
	}
	return base == "kubeadmin-password" || base == ".openshift_install_state.json" || base == "install-config.yaml.bak" ||
		base == "id_rsa" || base == "id_ed25519" || strings.HasSuffix(base, ".tfvars.json")
}

// whyUnwanted names what makes a file of a bundle or a CI run useless to read, or returns "".
func whyUnwanted(name string) string {
	base := uncompressedBase(name)
	switch {
	case hasFolder(name, "rendered-assets"):
		return "rendered assets"
	case hasFolder(name, "audit_logs") || hasFolder(name, "audit-logs") || base == "audit" || strings.HasPrefix(base, "audit-logs."):
		return "audit logs"
	case strings.Contains(name, "/artifacts/metrics/") || strings.HasPrefix(base, "prometheus") && strings.HasSuffix(base, ".tar"):
		return "metrics"
	case strings.HasPrefix(base, "._"):
		return "macOS file attributes"
	case strings.HasSuffix(base, ".inspect"):
		return "container settings"
	case base == "event-filter.html" || base == "camgi.html":
		return "pages that repeat the events"
	}
	return ""
}

func hasFolder(name, folder string) bool {
	for rest := name; ; {
		at := strings.Index(rest, folder+"/")
		if at < 0 {
			return false
		}
		if at == 0 || rest[at-1] == '/' || rest[at-1] == '!' {
			return true
		}
		rest = rest[at+len(folder):]
	}
}

// uncompressedBase returns the last element of a path, without a suffix for compression.
func uncompressedBase(name string) string {
	base := name[strings.LastIndexAny(name, "/!")+1:]
	switch ext := path.Ext(base); ext {
	case ".gz", ".zst", ".xz", ".bz2":
		return strings.TrimSuffix(base, ext)
	}
	return base
}

var (
	mustGatherFolders = []string{"namespaces", "cluster-scoped-resources", "host_service_logs"}
	bundleFolders     = []string{"bootstrap/journals", "bootstrap/containers", "bootstrap/pods", "bootstrap/services", "unit-status", "control-plane"}
	resourceFiles     = []string{"events", "clusteroperators", "clusterversion", "clusterversions", "pods", "nodes"}
)

func isInMustGather(name string) bool {
	return slices.ContainsFunc(mustGatherFolders, func(folder string) bool { return hasFolder(name, folder) })
}

// kindOf guesses from the path what part a file plays. Content decides who parses it.
func kindOf(name string) table.ArtifactKind {
	base := uncompressedBase(name)
	ext := path.Ext(base)
	switch {
	case name == "started.json" || name == "finished.json" || name == "prowjob.json" || base == "ci-operator-step-graph.json" || base == "timestamp":
		return table.KindMetadata
	case strings.Contains(base, "openshift_install") && strings.Contains(base, ".log"):
		return table.KindInstallLog
	case strings.HasSuffix(base, "build-log.txt") || base == "job-output.txt":
		if strings.Contains(name, "artifacts/") {
			return table.KindStepLog
		}
		return table.KindBuildLog
	case ext == ".xml":
		return table.KindJUnit
	case strings.Contains(name, "log-bundle") || slices.ContainsFunc(bundleFolders, func(folder string) bool { return hasFolder(name, folder) }):
		return table.KindBundle
	case ext == ".log" && (hasFolder(name, "pods") || hasFolder(name, "containers") || hasFolder(name, "pod")):
		return table.KindPodLog
	case hasFolder(name, "host_service_logs") || hasFolder(name, "nodes") && (strings.HasPrefix(base, "journal") || strings.HasSuffix(base, "_logs_kubelet")):
		return table.KindJournal
	case slices.Contains(resourceFiles, strings.TrimSuffix(base, ext)) && (ext == ".json" || ext == ".yaml" || hasFolder(name, "oc_cmds")):
		return table.KindResources
	case ext == ".yaml" && isInMustGather(name):
		return table.KindResources
	}
	return table.KindOther
}

// isGatherOutput recognises the logs of collecting a bundle or a must-gather, whose errors say nothing of the cluster.
func isGatherOutput(name string) bool {
	base := uncompressedBase(name)
	return base == "gather.log" || base == "gather.logs" || base == "must-gather.logs"
}

// stepOf returns the ci-operator step that wrote artifacts/<test>/<step>/..., by the name that its pod has.
func stepOf(name string) string {
	parts := strings.SplitN(name, "/", 5)
	if len(parts) < 4 || parts[0] != "artifacts" || parts[3] != "artifacts" && !strings.HasPrefix(parts[3], "build-log.txt") {
		return ""
	}
	return parts[1] + "-" + parts[2]
}

// componentOf returns the container whose log a file is, where its path says.
func componentOf(name string, kind table.ArtifactKind) string {
	stem := strings.TrimSuffix(uncompressedBase(name), ".log")
	dir := path.Dir(name)
	switch {
	case kind == table.KindPodLog && path.Base(dir) == "logs":
		return path.Base(path.Dir(dir))
	case kind == table.KindPodLog && strings.Contains(stem, "_"):
		stem = strings.TrimSuffix(stem, "_previous")
		return stem[strings.LastIndexByte(stem, '_')+1:]
	case kind == table.KindBundle && (path.Base(dir) == "containers" || path.Base(dir) == "pods"):
		return stem[:max(0, strings.LastIndexByte(stem, '-'))]
	}
	return ""
}

// placeInArchive returns what a file has in common with its copy in a packed or
// unpacked twin of the same bundle or must-gather, or "".
func placeInArchive(name string) string {
	if at := strings.Index(name, "log-bundle"); at >= 0 {
		parts := strings.FieldsFunc(name[at:], func(r rune) bool { return r == '/' || r == '!' })
		stamp := ""
		for len(parts) > 1 && strings.Contains(parts[0], "log-bundle") && parts[0] != "log-bundle-bootstrap" {
			stamp, _, _ = strings.Cut(parts[0], ".")
			parts = parts[1:]
		}
		return stamp + "/" + strings.Join(parts, "/")
	}
	for _, folder := range mustGatherFolders {
		if at := strings.Index(name, folder+"/"); at >= 0 && hasFolder(name, folder) {
			return name[at:]
		}
	}
	return ""
}
