-- Each payload's failed jobs and their causes.
-- A summary run has no cause of its own: it shows the commonest of the runs that it links to, or else of its payload.
-- param: payload text = null: Only this payload.
with failed as materialized (
    select run_id, payload, job, build_id, url, is_summary, child_builds, cause_id, title
    from period.runs left join period.causes using (run_id)
    where result in ('failure', 'error') and (is_summary or cause_id is not null)
),
children as (
    select s.run_id, c.cause_id, c.title, coalesce(list_contains(s.child_builds, c.build_id), false) as is_linked
    from failed as s
    join failed as c on c.payload = s.payload and not c.is_summary
    where s.is_summary
),
inherited as (
    select run_id, cause_id, min(title) as title, is_linked, count(*) as runs
    from children
    group by run_id, cause_id, is_linked
    qualify row_number() over (partition by run_id order by is_linked desc, count(*) desc, cause_id) = 1
)
select
    f.payload, f.job, coalesce(f.cause_id, i.cause_id) as cause_id, coalesce(f.title, i.title) as title,
    case
        when not f.is_summary then 'this run'
        when i.is_linked then format('{} of the runs that it sums up', i.runs)
        when i.runs > 0 then format('{} other runs of the payload; its own were not read', i.runs)
        else 'none of its runs was read'
    end as cause_of,
    f.url
from failed as f left join inherited as i using (run_id)
where f.payload = coalesce($payload, f.payload)
order by f.payload desc, f.is_summary, cause_id, f.job, f.build_id
