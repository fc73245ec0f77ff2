select
    name, kinds, class, owner, blocking,
    rate_of(retries, runs) as retry, rate_of(retests, runs) as retest, rate_of(intermittents, merged_runs) as intermittent,
    jobs, worst_job, strip, message, links
from flaky_tests
order by greatest(retries, retests, intermittents) desc, name, class, test_key
