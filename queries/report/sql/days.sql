with failures as (
    select day, coalesce(category, 'unknown') as category, count(*) as runs
    from rated_runs left join run_causes using (run_id)
    where is_failed
    group by all
)
select
    day, in_period,
    rate_of(count(*) filter (not is_failed), count(*)) as pass_rate,
    (select coalesce(list({category: category, runs: runs} order by category), []) from failures as f where f.day = r.day) as failures
from rated_runs as r
where day is not null
group by day, in_period
order by day
