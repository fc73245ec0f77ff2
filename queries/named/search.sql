-- Which runs printed a regular expression, and in what share of each job's failed and passing runs.
-- It reads log records, test failures, Kubernetes events and operators' conditions. The first row is for all jobs.
-- param: pattern text: A regular expression; (?i) in front ignores case.
-- param: unless text = null: Leave out records that match this one.
with records as (
    select run_id, artifact, line, message from period.events
    union all select run_id, artifact, line, message from period.tests
    union all select run_id, artifact, line, message from period.kube_events
    union all select run_id, artifact, line, message from period.operators
    -- These outlive the events, and have the rest of a failed test's output.
    union all select run_id, artifact, line, sample from period.evidence where role is distinct from 'output'
),
-- Materialized, or DuckDB would test run_id in the scans first, and then every row's message.
hits as materialized (
    -- left counts characters, which is slow, so only a long message is given to it.
    select run_id, min({artifact: artifact, line: line, message: if(strlen(message) <= 2000, message, left(message, 2000))}) as hit
    from records
    where regexp_matches(message, $pattern) and not coalesce(regexp_matches(message, $unless), false)
    group by run_id
),
marked as (
    select
        job, run_id, url, started_at, hit, hit is not null as is_hit,
        result in ('failure', 'error') and not is_summary as is_failed, result = 'success' and not is_summary as is_passing
    from period.runs left join hits using (run_id)
)
select
    if(grouping(job) = 1, '(all)', job) as job,
    count(*) filter (is_hit) as runs,
    count(*) filter (is_hit and is_failed) as failed_with, count(*) filter (is_failed) as failed_runs,
    percent(failed_with, failed_runs) as of_failed_percent,
    count(*) filter (is_hit and is_passing) as passing_with, count(*) filter (is_passing) as passing_runs,
    percent(passing_with, passing_runs) as of_passing_percent,
    min(started_at) filter (is_hit) as first_seen, max(started_at) filter (is_hit) as last_seen,
    arg_max(coalesce(url, run_id), (started_at, run_id)) filter (is_hit) as latest_run,
    unnest(arg_max(hit, (started_at, run_id)) filter (is_hit))
from marked
group by rollup (job)
having runs > 0
order by grouping(job) desc, runs desc, marked.job
