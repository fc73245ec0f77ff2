# The control plane is up, but a component never became ready. A failing condition needs no rule.
defaults: {category: operator, strength: state, in: [output, conditions, events]}
rules:
  - id: operator/no-workers
    title: No worker nodes came up
    component: machine-api
    advice: Read the Machine objects' errors and the machine controller's log. Without machine-api, approve the workers' certificate requests.
    match: ['Got 0 worker nodes|Make sure you have sufficient worker nodes|minimum worker replica count']
    examples:
      match: ['Failed when progressing because minimum worker replica count (2) not yet met: current running replicas 0']
      no_match: ['error: 3 worker nodes are being updated']
  - id: operator/machine-config-pool
    title: A machine config pool did not converge
    component: machine-config
    advice: Run "oc describe machineconfigpool", and read the machine-config-daemon log of the node that lags.
    match: ['RequiredPoolsFailed|syncRequiredMachineConfigPools|unexpected on-disk state']
    examples:
      match: ['timed out waiting for the condition during syncRequiredMachineConfigPools: pool master is not ready']
      no_match: ['Failed to resync: the object has been modified']
  - id: operator/olm-resolution
    title: OLM cannot resolve a subscription
    component: olm
    advice: Check the package, channel and version against what the catalog offers, and that the catalog's pod is healthy.
    in: [output, events, tests]
    match: ['constraints not satisfiable|ResolutionFailed']
    examples:
      match: ['ResolutionFailed: constraints not satisfiable: no operators found in package web']
      no_match: ['Temporary failure in name resolution']
  - id: operator
    title: An operator is not working
    advice: Read its conditions with "oc get clusteroperator NAME -o yaml", then the logs of its pods.
    in: [output, conditions, tests]
    match:
      - 'clusteroperator/(?P<key>[a-z-]+) condition/(Available reason/\S* status/False|Degraded reason/\S* status/True)'
      - '[Cc]luster operators? (?P<key>[a-z-]+(, [a-z-]+)*) (is|are) (not available|degraded|still updating|reporting a failure|has not yet reported success)'
      - '(Some cluster operators are still updating|operators are still not stable after \S+|These cluster operators were not stable):? \[?(?P<key>[a-z-]+(,? [a-z-]+)*)'
      - 'Operator (degraded|unavailable) .*clusteroperator/(?P<key>[a-z-]+)'
    unless: ['\(exception: ']
    examples:
      match: ['Cluster did not complete upgrade: timed out: Cluster operator dns is not available', 'failed to initialize the cluster: Some cluster operators are still updating: authentication, console']
      no_match: ['E clusteroperator/dns condition/Available reason/Gone status/False (exception: known blip)']
  - id: operator/olm-install
    title: OLM could not install an operator
    strength: weak
    component: olm
    advice: Read the ClusterServiceVersion's status and its deployment's pods. A failed unpack often hides a failed pull.
    match: ['(?P<key>InstallCheckFailed|InstallComponentFailed|BundleUnpackFailed|NoOperatorGroup|TooManyOperatorGroups|UnsupportedOperatorGroup|OwnerConflict|ComponentUnhealthy)', '(?i)bundle unpacking failed']
    examples:
      match: ['InstallCheckFailed: install timeout', 'Bundle unpacking failed. Reason: DeadlineExceeded']
      no_match: ['InstallWaiting: deployment not available']
  - id: operator/not-ready
    title: A component never became ready
    strength: weak
    in: [output]
    advice: Read the events and logs of its pods.
    match: ['(?P<key>Catalog|Console|Web console|TSB|Metrics|Logging) install failed', 'cluster operators are still not stable|exceeded its progress deadline']
    examples:
      match: ['fatal: [m1]: FAILED! => {"msg": "Catalog install failed."}']
      no_match: ['the install failed']
  - id: operator/timeout
    title: The cluster's operators never all came up
    strength: symptom
    advice: No condition names one. Read clusteroperators.json, or run must-gather.
    match: ['failed to initialize the cluster|Cluster initialization failed|Error checking cluster operator Progressing|waiting for openshift-console URL']
    examples:
      match: ['failed to initialize the cluster: Working towards 4.99.0: 98% complete']
      no_match: ['failed to initialize the SSH agent']
