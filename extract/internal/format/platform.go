package format

// platforms maps the names of Terraform and Cluster API providers to those that job names use.
var platforms = map[string]string{
	"aws": "aws", "azure": "azure", "azurerm": "azure", "azurestack": "azure", "google": "gcp", "gcp": "gcp",
	"vsphere": "vsphere", "vsphereprivate": "vsphere", "openstack": "openstack", "ibm": "ibmcloud", "ibmcloud": "ibmcloud", "ibmvpc": "ibmcloud",
	"ibmpowervs": "powervs", "libvirt": "libvirt", "ironic": "metal", "nutanix": "nutanix", "ovirt": "ovirt", "alicloud": "alibaba",
}

// SawProvider takes the platform from a provider's name. A bare-metal install runs its bootstrap host on libvirt.
func (r *Run) SawProvider(name string) {
	if platform := platforms[name]; platform != "" && (r.Platform == "" || r.Platform == "libvirt") {
		r.Platform = platform
	}
}
