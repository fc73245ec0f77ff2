-- Tests that failed their last runs in a job on merged code, with the first bad run and the last good revision.
select name, job, streak, first_bad_at::date as since, first_bad_run.build_id as first_bad_build, last_good_revision, owner, blocking
from broken_tests
order by blocking desc, streak desc, name, job, class
