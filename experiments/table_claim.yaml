# The papers' main claim: on Table, BDPI reaches a return of about 100 by episode 120.
# A solved run goes on to that episode too.
seeds: 8
environments:
  Table: {id: bdpi/Table-v0, steps: 240000, episodes: 120, min_steps: 240000}
algorithms:
  paper:
  learning off: {use: paper, set: {update_every: 1000000}}
