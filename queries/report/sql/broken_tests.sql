select
    job, name, class, owner, blocking, streak, rate_of(failures, runs) as rate,
    first_bad_at, first_bad_run, first_bad_revision, last_good_at, last_good_revision, strip, message
from broken_tests
order by streak desc, name, job, test_key
