select status, problem, files, runs, example_path, example_run
from unread_files
order by status = 'unrecognized', runs desc, files desc, status, problem
