# The control plane never formed, and nothing names a deeper reason.
defaults: {category: bootstrap, strength: state, in: [output, conditions]}
rules:
  - id: bootstrap/disk-full
    title: The bootstrap host's disk is full
    strength: definite
    stages: [bootstrap]
    in: [output, cluster_logs]
    advice: Give the bootstrap machine a larger disk.
    match: ['(?i)no space left on device']
    examples:
      match: ['Error: writing blob: write /var/tmp/storage: no space left on device']
      no_match: ['Error: not enough IP space']
  - id: bootstrap/certificates
    title: The cluster's certificates are out of date or another cluster's
    strength: lasting
    in: [output, conditions, cluster_logs]
    advice: Ignition files last 24 hours. Make them again in an empty directory, and check the clocks of all machines.
    match: ['(?s)(:6443|:22623).*x509: certificate (has expired or is not yet valid|signed by unknown authority)', 'Ignition-Config:? .*[cC]ertificates? .*expired']
    examples:
      match: ['Get "https://api.c.example.test:6443/version": x509: certificate has expired or is not yet valid']
      no_match: ['Post "https://vcenter.example.test/sdk": x509: certificate has expired or is not yet valid']
  - id: bootstrap/nodes-not-ready
    title: Control-plane nodes are not ready
    component: nodes
    advice: Check that the control-plane machines are running, and read their kubelet journals in the log bundle.
    match: ['Kubelet stopped posting node status', 'The master nodes not ready']
    examples:
      match: ['NodeControllerDegraded: The master nodes not ready: node "m0" not ready because NodeStatusUnknown (Kubelet stopped posting node status.)']
      no_match: ['NodeControllerDegraded: All master nodes are ready']
  - id: bootstrap/unit-not-run
    title: The bootstrap machine did not run a unit
    advice: Read the machine's console and journal for what held the unit back.
    match: ['The bootstrap machine did not execute the (?P<key>\S+?)(\.service)? ']
    examples:
      match: ['The bootstrap machine did not execute the bootkube.service systemd unit']
      no_match: ['The bootstrap machine failed to download the release image']
  - id: bootstrap/ignition
    title: A machine never got its Ignition config
    in: [output, cluster_logs]
    advice: Check that the load balancer passes port 22623 to the bootstrap machine, and that api-int resolves.
    match: ['GET error: .*:22623']
    examples:
      match: ['GET error: Get "https://api-int.c.example.test:22623/config/master": dial tcp 192.0.2.5:22623: connect: connection refused']
      no_match: ['GET error: Get "http://192.0.2.5:8080/a.ign": EOF']
  - id: bootstrap/bootkube
    title: bootkube failed
    strength: weak
    advice: Read bootkube's journal in the log bundle, and the logs of the containers of that stage.
    match: ['The bootkube service failed at stage "(?P<key>[^"]+)"', 'error while checking pod status', 'bootkube\.service: Failed with result']
    examples:
      match: ['The bootkube service failed at stage "cb-bootstrap"', 'Error: error while checking pod status: timed out waiting for the condition']
      no_match: ['The bootkube service did not fail']
  - id: bootstrap/control-plane-pods
    title: The control plane's pods did not come up
    strength: weak
    advice: The reason is in the logs of the API server and etcd containers on the first master, not in this log.
    match: ["Control plane (pods didn't come up|install failed)", 'error execution phase wait-control-plane|couldn.t initialize a Kubernetes cluster', '\[kubelet-check\].*(failed|not healthy|isn.t running)']
    examples:
      match: ['fatal: [m1]: FAILED! => {"msg": "Control plane pods didn''t come up"}']
      no_match: ['Wait for control plane pods to appear failed']
  - id: bootstrap/hosts
    title: The agent installer's hosts did not install
    strength: weak
    advice: Read the host validations in the log, and gather the agent's logs from the rendezvous host.
    match: ['Cluster has hosts in error|failed to progress after all hosts available|failed to prepare cluster installation']
    examples:
      match: ['Bootstrap failed to complete: : bootstrap process returned error: failed to progress after all hosts available']
      no_match: ['Bootstrap failed to complete: timed out']
  - id: bootstrap/api-timeout
    title: The Kubernetes API never answered
    strength: symptom
    advice: Suspect the bootstrap host. The reason is usually only in the log bundle, in the journals of release-image and bootkube.
    match: ['(?i)Failed waiting for Kubernetes API|^waiting for Kubernetes API', 'Bootstrap failed to complete: (Get |failed waiting for Kubernetes API|an error on the server|the server )']
    examples:
      match: ['waiting for Kubernetes API: context deadline exceeded', 'Bootstrap failed to complete: Get "https://api.c.example.test:6443/version": EOF']
      no_match: ['Bootstrap failed to complete: timed out waiting for the condition']
  - id: bootstrap/handover-timeout
    title: The API answered, but bootstrap never finished
    strength: symptom
    advice: Suspect the control-plane hosts. The reason is usually only in the log bundle, in their journals and containers.
    match: ['(?i)failed to wait for bootstrapping to complete|waiting for bootstrap-complete', 'Bootstrap failed to complete: ', 'The bootkube service was still running']
    examples:
      match: ['Bootstrap failed to complete: timed out waiting for the condition']
      no_match: ['Failed waiting for Kubernetes API.']
