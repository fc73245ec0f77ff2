name: flakehouse
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - python-duckdb>=1.5
  - pandas
  - matplotlib-base
  - ipykernel
  - nbconvert
  - jupyterlab
