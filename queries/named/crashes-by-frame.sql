-- Crashes by the first frame of the program's own, in failed and in passing runs.
select
    frame, min(component) as component, count(distinct run_id) as runs,
    count(distinct run_id) filter (result in ('failure', 'error')) as failed_runs, count(distinct job) as jobs,
    min(started_at) as first_seen, max(started_at) as last_seen,
    arg_max(message, (started_at, run_id, signature)) as message, arg_max(coalesce(url, run_id), (started_at, run_id)) as latest_run
from period.crashes join period.runs using (run_id)
group by frame
order by runs desc, frame
