# The provider, hypervisor or hardware failed a valid request.
defaults: {category: cloud, in: [output, conditions, events]}
rules:
  - id: cloud/capacity
    title: The provider has no capacity
    advice: Run again later, or choose another zone or instance type.
    in: [output, conditions, events, cluster_logs, tests]
    match:
      - '\b(?P<key>Insufficient\w*Capacity|ZONE_RESOURCE_POOL_EXHAUSTED|SkuNotAvailable|(Overconstrained)?(Zonal)?Allocation(Failed|Request)|ResourcesForSkuUnavailable|NoValidHost)'
      - 'does not have enough resources available to fulfill|No valid host was found|(?i:insufficient (disk space on datastore|capacity|resources to satisfy))|available Memory resources in the parent resource pool are insufficient'
    examples:
      match: ['Error: creating EC2 Instance: InsufficientInstanceCapacity: We currently do not have sufficient capacity', 'server failed: No valid host was found. There are not enough hosts available.']
      no_match: ['0/3 nodes are available: 3 Insufficient cpu.']
  - id: cloud/throttled
    title: The provider throttled the requests
    strength: lasting
    advice: Too many jobs share this account. Spread them over time or over accounts.
    match:
      - 'Throttling(Exception)?: |RequestLimitExceeded|[rR]ateLimitExceeded|RATE_LIMIT_EXCEEDED|The request is being throttled|\w+RequestsThrottled|PriorRequestNotComplete|SlowDown: '
      - 'Rate exceeded|Code="?TooManyRequests|(StatusCode|Error|status code)[:= ]+429\b'
    examples:
      match: ['listing hosted zones: Throttling: Rate exceeded', 'googleapi: Error 403: Rate Limit Exceeded, rateLimitExceeded']
      no_match: ['Throttling request took 1.2s, request: GET', 'client rate limiter Wait returned an error: context deadline exceeded']
  - id: cloud/fault
    title: The provider failed with an error of its own
    advice: Check the provider's status page, and run again.
    match:
      - '(Code="?|"code": ?"|api error |ERROR CODE: |: )(?P<key>InternalFailure|InternalServerError|Internal\w+Error|ServiceUnavailable|ServerTimeout|RetryableError|GatewayTimeout|Server\.InternalError)\b'
      - ', (?P<key>backendError|internalError)\b'
      - 'Provider produced inconsistent (result|final plan)'
    examples:
      match: ['Error: waiting for the link to become available: Code="InternalServerError" Message=""', 'Error: Provider produced inconsistent result after apply']
      no_match: ['Internal error occurred: failed calling webhook']
  - id: cloud/libvirt
    title: libvirt failed
    advice: Check that libvirtd is running and reachable, and remove what an earlier install left behind.
    match: ['virError\(Code=', '(?i)(could not|failed to) (connect|dial) (to )?libvirt', '(?i)error (creating|defining|starting) libvirt']
    unless: ['already (exists|in use)']
    examples:
      match: ["Error: virError(Code=38, Domain=7, Message='unable to connect to server')"]
      no_match: ['libvirt_domain.master: Creation complete after 2s']
  - id: cloud/bare-metal
    title: Ironic could not bring up a host
    advice: Check the host's BMC address and credentials, its boot order and the provisioning network.
    match:
      - '(?i)timeout reached while inspecting the node|could not contact Ironic|could not inspect|Failed to inspect hardware|IPMI call failed|Failed to (get|change) power state'
      - "(?i)cannot go from state '(deploy|inspect|clean) failed'|Deploy step \\S+ failed|Redfish (connection|exception)|Timeout reached while waiting for callback"
    examples:
      match: ["Error: could not inspect node, node is currently 'inspect failed', last error was 'timeout reached while inspecting the node'"]
      no_match: ['error: deployment "web" exceeded its progress deadline']
  - id: cloud/slow
    title: A resource never became ready
    strength: weak
    advice: The provider was slow or stuck. Look at the resource in its console, and run again.
    match:
      - 'timeout while waiting for state to become|(?i:error waiting for \w+.* to (become|be created))|unexpected state .*wanted target|exceeded max wait time'
      - 'timeout waiting for an available IP address|A general system error occurred'
    examples:
      match: ["Error: waiting for NAT Gateway: timeout while waiting for state to become 'available'"]
      no_match: ['timed out waiting for the condition']
  - id: cloud/os-provisioning
    title: An Azure machine did not report ready
    strength: weak
    advice: It may only have failed to fetch its Ignition config. Read its serial console.
    match: ['OSProvisioning(TimedOut|ClientError)']
    examples:
      match: ['Error: Code="OSProvisioningTimedOut" Message="OS Provisioning for VM did not finish"']
      no_match: ['ProvisioningFailed: no volume plugin matched']
  - id: cloud/status
    title: A provider answered with a server error
    strength: weak
    in: [output]
    stages: [config, infrastructure]
    advice: Check the provider's status page, and run again.
    match: ['(?i)(status ?code|googleapi: Error|status|got|response)[:= ]+50[0234]\b', '\b50(0 Internal Server Error|2 Bad Gateway|3 Service Unavailable|4 Gateway Time)']
    examples:
      match: ['Error: creating address: googleapi: Error 503: Internal error. Please try again']
      no_match: ['Error: creating address: googleapi: Error 400']
