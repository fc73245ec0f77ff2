-- The causes view for the days around the period, in every job, computed once.
-- cached
select
    run_id, cause_id, category, component, with_ellipses(title) as title, message, artifact, line, signature,
    basis, rule, advice, owner, bug, explained
from all_jobs.causes
