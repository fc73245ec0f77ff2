select
    count(*) filter (result = 'success') as success,
    count(*) filter (result = 'failure') as failure,
    count(*) filter (result = 'aborted') as aborted,
    count(*) filter (result = 'error') as error,
    count(*) filter (result = 'unknown' or result is null) as unknown
from period.runs
