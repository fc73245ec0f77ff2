-- Is it the cloud or the product? Failed runs by whose problem their cause is.
-- External is quota, credentials, cloud, network and image.
with charged as (
    select blame(category) as whose, category, seconds
    from rated_runs
    left join period.causes using (run_id)
    where in_period and is_failed
)
select
    whose,
    count(*) as runs,
    rate_text(count(*), sum(count(*)) over ()) as of_failures,
    hours(sum(seconds)) as hours,
    string_agg(distinct category, ', ' order by category) as categories
from charged
group by whose
order by runs desc, whose
