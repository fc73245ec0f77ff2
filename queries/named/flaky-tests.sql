-- Tests that flaked, with the runs of each kind of flake: retry, retest and intermittent.
-- The kinds overlap, so do not add them up. The rate is that of the commonest kind.
select
    name, retries, retests, intermittents, runs,
    if(intermittents > greatest(retries, retests),
        rate_text(intermittents, merged_runs), rate_text(greatest(retries, retests), runs)) as rate,
    owner, blocking
from flaky_tests
order by blocking desc, greatest(retries, retests, intermittents) desc, name, class
