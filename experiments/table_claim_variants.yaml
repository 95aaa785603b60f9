# `table_claim` again, with each way in which the authors' code and papers differ.
# Give --modules experiments.authors_table, from the project's root.
# Ten episodes have a mean return of 85 or more exactly when nine of them dock.
seeds: 3
environments:
  limit and heading:
    id: AuthorsTable-v0
    steps: 240000
    episodes: 120
    solved: {mean_return: 85, episodes: 10}
  limit:
    id: AuthorsTable-v0
    arguments: {positive_heading: false}
    steps: 240000
    episodes: 120
    solved: {mean_return: 85, episodes: 10}
  heading:
    id: AuthorsTable-v0
    arguments: {terminal_limit: false}
    steps: 240000
    episodes: 120
    solved: {mean_return: 85, episodes: 10}
  settings of 2018:
    id: bdpi/Table-v0
    steps: 240000
    episodes: 120
    changes:
      paper: {set: {batch_size: 512, trust_region: 0.001}}
algorithms:
  paper:
