-- Ansible tasks that failed, or whose failure was ignored, rescued or retried.
select
    name as task,
    count(distinct run_id) filter (outcome = 'failure') as failed_runs,
    count(distinct run_id) filter (detail = 'ignored') as ignored_runs,
    count(distinct run_id) filter (detail = 'rescued') as rescued_runs,
    count(distinct run_id) filter (detail = 'retried') as retried_runs,
    count(distinct run_id) as runs,
    arg_max(coalesce(url, run_id), (r.started_at, run_id)) filter (outcome = 'failure') as latest_failure
from period.spans join period.runs as r using (run_id)
where kind = 'ansible_task'
group by name
having failed_runs + ignored_runs + rescued_runs + retried_runs > 0
order by failed_runs desc, retried_runs desc, task
