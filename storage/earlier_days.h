// The last part of the migration to SQLite's format 3 and PostgreSQL's format 2. It works out
// daily tallies from the sessions and shifts that are stored. A session's actions count on the day
// when it began. The kinds, and what `b` stands for, are as in server/engine/tallies/tallies.h.
#pragma once

namespace playvane {

inline constexpr const char* kTallyEarlierDays = R"sql(
UPDATE player_rows SET
  last_day = coalesce(
    (SELECT max(start_ms) FROM session_rows WHERE player = player_rows.id) / 86400000, 0),
  shift_day = coalesce((SELECT max(alarm_ms) FROM shift_rows
                        WHERE player = player_rows.id AND kind = 1 AND outcome = 1) / 86400000, 0);

-- These sums compared the groups over all time.
DELETE FROM tallies WHERE kind = 0 AND b BETWEEN 3 AND 6;

INSERT INTO tallies (game, kind, period, a, b, value)
WITH visit AS (
  SELECT game, shifted, day_number,
         coalesce(lag(day_number) OVER (PARTITION BY player, shifted ORDER BY day_number), 0) AS prior
  FROM (SELECT game, player, 0 AS shifted, start_ms / 86400000 AS day_number
        FROM session_rows WHERE test = 0
        UNION SELECT game, player, 1, alarm_ms / 86400000
        FROM shift_rows WHERE test = 0 AND kind = 1 AND outcome = 1) v),
play AS (
  SELECT game, 0 AS label, start_ms / 86400000 AS day_number, action_count
  FROM session_rows WHERE test = 0
  UNION ALL SELECT s.game, label, s.start_ms / 86400000, action_count
  FROM session_labels l JOIN session_rows s ON s.id = l.session WHERE s.test = 0),
alarm AS (
  SELECT game, 0 AS label, alarm_ms / 86400000 AS day_number, kind, outcome, location, from_type,
         to_type
  FROM shift_rows WHERE test = 0
  UNION ALL SELECT s.game, label, s.alarm_ms / 86400000, s.kind, s.outcome, location, s.from_type,
                   s.to_type
  FROM shift_labels l JOIN shift_rows s ON s.player = l.player AND s.number = l.number
  WHERE s.test = 0)
SELECT game, kind, day_number, a, b, sum(amount) FROM (
  SELECT game, 0 AS kind, 0 AS day_number, 1 AS a, 8 AS b, 1 AS amount
  FROM player_rows WHERE test = 0 AND shift_day != 0
  UNION ALL SELECT game, label * 256 + 11, day_number, 0, 0, 1 FROM play
  UNION ALL SELECT game, label * 256 + 11, day_number, 0, 1, action_count FROM play
  UNION ALL SELECT game, 11, day_number, 0, 3 + 2 * shifted, 1 FROM visit
  UNION ALL SELECT game, 11, day_number, 0, 4 + 2 * shifted, 1 FROM visit WHERE prior = 0
  UNION ALL SELECT game, 12, day_number, prior, shifted, 1 FROM visit WHERE prior != 0
  UNION ALL SELECT game, label * 256 + 1, day_number, kind, 0, 1 FROM alarm
  UNION ALL SELECT game, label * 256 + 1, day_number, kind, outcome, 1 FROM alarm WHERE outcome != 0
  UNION ALL SELECT game, label * 256 + 3, day_number, location, 0, 1 FROM alarm WHERE kind = 1
  UNION ALL SELECT game, label * 256 + 16, day_number * dated, location, 0, 1
  FROM alarm CROSS JOIN (SELECT 0 AS dated UNION ALL SELECT 1) periods WHERE kind = 1 AND outcome = 1
  UNION ALL SELECT s.game, label * 256 + 2, day_number, coalesce(f.number, 0), coalesce(t.number, 0), 1
  FROM alarm s LEFT JOIN symbols f ON f.game = s.game AND f.kind = 0 AND f.text = from_type
  LEFT JOIN symbols t ON t.game = s.game AND t.kind = 0 AND t.text = to_type
  WHERE s.kind = 1 AND outcome = 1) counted
GROUP BY game, kind, day_number, a, b;
)sql";

}  // namespace playvane
