-- The runs that the causes view gives $cause, by job, and the row of the run $id if it has that finding.
-- A run is only contrasted with others of its job, so the view is given just the findings
-- of the runs that might have the cause, without their texts, and the runs of their jobs.
with all_findings as materialized (
    select * replace ('' as category, '' as component, '' as title, '' as message, '' as artifact, 0 as line,
        '' as rule, '' as advice, '' as owner, '' as bug, '' as excerpt)
    from main.findings
),
-- The run's rarer findings cost little more, and spare a second pass if one of them stands out.
counted as materialized (
    select cause_id from all_findings
    group by cause_id
    having cause_id = $cause or bool_or(run_id = $id) and count(*) <= 200
),
findings as materialized (
    from all_findings semi join (from all_findings semi join counted using (cause_id)) using (run_id)
),
all_runs as materialized (
    select run_id, day, job, result, is_summary, started_at from main.runs
),
runs as materialized (
    from all_runs where hash(job) in (select hash(job) from all_runs semi join findings using (run_id))
),
contrasts as (%s),
causes as (%s)
select
    cause_id, cause_id in (from counted) as is_whole, job, count(*) as runs, min(started_at) as first, max(started_at) as last,
    any_value({rank: rank, basis: basis, advice: advice}) filter (run_id = id) as own
-- With a parameter in a table function, DuckDB plans the statement once and not twice.
from unnest([$id]) as asked(id), (select run_id, cause_id, rank, basis, advice from causes) join runs using (run_id)
where is_whole or run_id = id
group by cause_id, job
order by runs desc, job
