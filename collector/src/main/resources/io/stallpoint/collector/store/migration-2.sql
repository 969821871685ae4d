-- What a batch says about subtasks, as a Batch, until its window is condensed.
CREATE TABLE inbox (
  id INTEGER PRIMARY KEY,
  window_us INTEGER NOT NULL,
  run INTEGER NOT NULL,
  body BLOB NOT NULL
);
CREATE INDEX inbox_by_window ON inbox (window_us);

-- The latest version of each subtask's span that was open when its window was condensed.
-- One that is followed has its versions in spans too.
CREATE TABLE open_spans (
  sealed_at_us INTEGER NOT NULL,
  run INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  followed INTEGER NOT NULL,
  body BLOB NOT NULL
);
CREATE INDEX open_spans_by_run ON open_spans (run);

-- Facts of the first format that were not condensed yet stay whole.
DROP TABLE raw_windows;
