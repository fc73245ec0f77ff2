-- Is it my pull request? What failed in its runs, whether the trunk was failing it at that time, and how often it fails elsewhere.
-- It looks at the period and its baseline. The trunk is merged code of the same release and platform, where those are known.
-- param: pr integer: The number of the pull request.
-- param: repo text = null: Its repository, as org/name, if the number is not enough.
with marked as materialized (
    select run_id, run_no, job, revision, release, platform, is_failed, is_merged,
        coalesce(pr = $pr and not is_merged and ($repo is null or repo = $repo), false) as is_mine
    from rated_runs
),
my_tests as materialized (
    select distinct test_id
    from history.tests semi join (from marked where is_mine) using (run_id)
    where status = 'failed' and is_test_result(kind, status)
),
found as materialized (
    select run_no, cause_id, title, is_mine from history.causes join marked using (run_id) where not is_assertion(category, basis)
),
my_causes as (
    select cause_id, with_ellipses(min(title)) as title from found where is_mine group by cause_id
),
outcomes as materialized (
    select o.*, m.* exclude (run_no, run_id, is_failed)
    from (
        select 'test' as kind, test_id as subject, test_id as what, run_no, bool_or(status = 'failed') as failed
        from history.tests semi join my_tests using (test_id) join marked using (run_id)
        where is_test_result(kind, status)
        group by test_id, run_no
        union all
        select 'cause', cause_id, c.title, run_no, f.run_no is not null
        from my_causes as c cross join marked left join found as f using (cause_id, run_no)
    ) as o
    join marked as m using (run_no)
),
counted as materialized (
    select
        kind, subject, what,
        count(*) filter (is_mine and failed) as my_failures, count(*) filter (is_mine) as my_runs,
        count(*) filter (not is_mine and failed) as other_failures, count(*) filter (not is_mine) as other_runs,
        kind = 'test' and list_has_any(list((job, revision)) filter (is_mine and failed and revision is not null),
            list((job, revision)) filter (is_mine and not failed)) as passed_on_retest,
        min(run_no) filter (is_mine and failed) as my_first,
        max({run_no: run_no, release: release, platform: platform}) filter (is_mine and failed) as my_last
    from outcomes
    group by kind, subject, what
),
trunk as (
    select
        kind, subject, run_no, failed, my_first,
        max(run_no) filter (not failed) over (partition by kind, subject) as last_pass
    from outcomes join counted using (kind, subject)
    where is_merged and run_no < my_last.run_no
        and coalesce(release = my_last.release, true) and coalesce(platform = my_last.platform, true)
),
-- A streak that began after the pull request first failed does not clear it.
streaks as (
    select kind, subject, count(*) as trunk_streak, min(run_no) < min(my_first) as trunk_was_first
    from trunk
    where run_no > coalesce(last_pass, 0)
    group by kind, subject
)
select
    case
        when passed_on_retest then 'no: it passed on the same code'
        when trunk_was_first and trunk_streak >= setting('broken_runs') then 'no: the trunk was failing it already'
        when trunk_was_first then 'probably not: the trunk had just failed it'
        when other_runs < setting('min_runs') then 'too few to tell'
        when other_failures = 0 then 'probably: it fails nowhere else'
        when my_failures > 1 and fisher_greater(my_failures, my_runs, other_failures, other_runs) <= setting('false_discovery_rate')
            then 'perhaps: it fails more here'
        else 'probably not: it fails elsewhere'
    end as verdict,
    kind, what, my_failures, my_runs, other_failures, other_runs, rate_text(other_failures, other_runs) as elsewhere,
    coalesce(trunk_streak, 0) as trunk_streak
from counted left join streaks using (kind, subject)
order by other_failures / other_runs, my_failures desc, what
