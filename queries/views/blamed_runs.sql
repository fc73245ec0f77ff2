-- One row for each failed run of the period, charged to exactly one problem so that costs add up.
-- The problem is the run's cause, unless that says no more than that a test failed: then it is the
-- run's outage, or else its broken, regressed or flaky test.
-- column: kind: cause, outage, broken, regression or flaky.
-- column: problem: The cause_id, outage_no or test_key, as text.
-- cached
with verdicts as (
    select run_no, test_key, 1 as precedence
    from test_failures semi join broken_tests using (job, test_key)
    union all
    select run_no, test_key, 2
    from test_failures
    join ordinary_runs as r using (run_no)
    semi join (from regressions where verdict = 'regression') as g
        on g.test_key = test_failures.test_key and (g.job = r.job or g.release = r.release)
    where r.is_merged
    union all
    select run_no, test_key, 3 from flakes where kind <> 'retry'
),
-- A test is one problem, under its gravest verdict, in all the runs that it failed.
suspects as (
    select test_key, min(precedence) as precedence, count(distinct run_no) as runs
    from verdicts
    group by test_key
),
culprits as (
    select run_no, test_key, ['broken', 'regression', 'flaky'][precedence] as verdict
    from test_failures
    join suspects using (test_key)
    where status = 'failed' and blocking
    qualify row_number() over (partition by run_no order by precedence, runs desc, name, test_key) = 1
)
select
    r.run_no,
    case
        when c.explained and c.category <> 'test' then 'cause'
        when o.is_mass_failure then 'outage'
        else coalesce(t.verdict, 'cause')
    end as kind,
    case kind
        when 'cause' then c.cause_id
        when 'outage' then o.outage_no::varchar
        else t.test_key::varchar
    end as problem,
    o.outage_no
from rated_runs as r
left join run_causes as c using (run_id)
left join outage_runs as o using (run_id)
left join culprits as t using (run_no)
where r.in_period and r.is_failed
