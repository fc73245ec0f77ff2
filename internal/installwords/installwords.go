// Package installwords tells an error about a cluster or its cloud from that of a build or a test.
package installwords

import "github.com/flakehouse/flakehouse/internal/literals"

var words = literals.New(
	"cluster", "kube", "k8s", "openshift", "helm", "tiller", "/templates/", "terraform", ".tf line ", "k3s", "rke2", "eksctl", "kops", "rosa ", "etcd", "cgroup", "/cacerts",
	"control plane", "control-plane", "nodegroup", "node group", "node pool", "install-config", "ignition", "Error from server", "no matches for kind",
	"to the server", "/api/v1/", "/apis/", "admission webhook", "Reconciler error", "]: FAILED!", "]: UNREACHABLE!", "download chart",
	" aws ", "amazonaws", "when calling the ", "arn:aws", "cloudformation", "route53", "subnet", " vpc", "googleapi:", "azurerm", "vsphere", "vcenter", "openstack", "libvirt",
	"status code: 4", "status code: 5", "StatusCode: 4", "StatusCode: 5", "StatusCode=4", "StatusCode=5",
)

// In reports whether the text has a word that only such errors use.
func In(text string) bool { return words.In(text) }
