-- Is it my pull request? What failed in its runs, and how often the same fails without it.
-- It looks at the period and its baseline.
-- param: pr integer: The number of the pull request.
-- param: repo text = null: Its repository, as org/name, if the number is not enough.
with marked as materialized (
    select run_id, run_no, job, revision, is_failed,
        coalesce(pr = $pr and not is_merged and ($repo is null or repo = $repo), false) as is_mine
    from rated_runs
),
my_tests as materialized (
    select distinct test_id
    from history.tests semi join (from marked where is_mine) using (run_id)
    where status = 'failed' and is_test_result(kind, status)
),
test_runs as (
    select test_id, run_no, job, revision, is_mine, bool_or(status = 'failed') as failed
    from history.tests semi join my_tests using (test_id) join marked using (run_id)
    where is_test_result(kind, status)
    group by test_id, run_no, job, revision, is_mine
),
by_test as (
    select
        'test' as kind, test_id as what,
        count(*) filter (is_mine and failed) as my_failures, count(*) filter (is_mine) as my_runs,
        count(*) filter (not is_mine and failed) as other_failures, count(*) filter (not is_mine) as other_runs,
        list_has_any(list((job, revision)) filter (is_mine and failed and revision is not null),
            list((job, revision)) filter (is_mine and not failed)) as passed_on_retest
    from test_runs
    group by test_id
),
by_cause as (
    select
        'cause' as kind, min(title) as what,
        count(*) filter (is_mine) as my_failures, (select count(*) from marked where is_mine) as my_runs,
        count(*) filter (not is_mine) as other_failures, (select count(*) from marked where not is_mine) as other_runs,
        false as passed_on_retest
    from history.causes join marked using (run_id)
    where category <> 'test'
    group by cause_id
    having my_failures > 0
)
select
    case
        when passed_on_retest then 'no: it passed on the same code'
        when other_runs < setting('min_runs') then 'too few to tell'
        when other_failures = 0 then 'probably: it fails nowhere else'
        when my_failures > 1 and fisher_greater(my_failures, my_runs, other_failures, other_runs) <= setting('false_discovery_rate')
            then 'perhaps: it fails more here'
        else 'probably not: it fails elsewhere'
    end as verdict,
    kind, what, my_failures, my_runs, other_failures, other_runs, rate_text(other_failures, other_runs) as elsewhere
from (from by_test union all from by_cause)
order by other_failures / other_runs, my_failures desc, what
