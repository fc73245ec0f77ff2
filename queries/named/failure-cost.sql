-- What did failures cost, in CI hours, retests and pull requests?
select failed_runs, runs, failed_hours, all_hours, retests, pull_requests, all_pull_requests
from failure_costs
