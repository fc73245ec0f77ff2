-- One row for each failed run of the period, summary runs included, with its cause.
-- The columns of the cause are NULL where nothing that was read shows why.
-- column: child_builds: The build ids of the runs that a summary run sums up.
-- cached
with failed as materialized (
    from judged_runs where in_period and is_failed
),
found as (
    select run_id, cause_id, category, component, title, message, artifact, line, basis, advice, owner, bug, explained
    from run_causes
    union all
    select run_id, cause_id, category, component, with_ellipses(title), message, artifact, line, basis, advice, owner, bug,
        is_explained(category, basis, message)
    from period.findings semi join (from failed where is_summary) using (run_id)
    where rank = 1
)
select f.* exclude (in_period, is_failed), c.* exclude (run_id, cause_id), r.child_builds
from failed as f
left join found as c using (run_id, cause_id)
left join (select run_id, child_builds from period.runs where is_summary) as r using (run_id)
