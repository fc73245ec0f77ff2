with grids as (
    select job, list_reverse(arg_max(
        {run_id: run_id, build_id: build_id, url: url, result: result, started_at: started_at},
        (started_at, run_id), 42)) as grid
    from period.runs
    where is_summary is not true
    group by job
)
select j.job, rate_of(passes, runs) as pass_rate, rate_of(base_passes, base_runs) as baseline, hours, grid
from job_rates as j
join grids as g on g.job is not distinct from j.job
where runs > 0
order by runs - passes desc, passes, j.job
