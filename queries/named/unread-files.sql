-- What could not be read? Files that were damaged, redacted, refused or not recognised.
select status, problem, files, runs, example_path, example_run.run_id as example_run
from unread_files
order by runs desc, files desc, status, problem
