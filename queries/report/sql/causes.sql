select
    cause_id as id, category, title, message, runs, trend,
    rate_of(runs, of_runs) as rate, rate_of(base_runs, base_of_runs) as baseline,
    hours, retests, pull_requests, jobs, platforms, first_seen, last_seen,
    component, artifact, line, basis, explained, advice, owner, bug, links
from cause_trends
order by runs desc, base_runs desc, cause_id
