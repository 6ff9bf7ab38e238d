-- An invented day in March at two stations, every ten minutes. Clouds pass after noon, and now and then a
-- thermometer reads -99.
CREATE TABLE weather (time TEXT, station TEXT, temp REAL, daylight REAL, status INTEGER);
CREATE INDEX weather_by_time ON weather (time);

WITH RECURSIVE
    slots (slot) AS (SELECT 0 UNION ALL SELECT slot + 1 FROM slots WHERE slot < 144),
    stations (station, warmer, brighter) AS (VALUES ('roof', 0, 1), ('valley', -3, 0.6))
INSERT INTO weather
SELECT strftime('%Y-%m-%dT%H:%M:%SZ', '2024-03-20', (10 * slot) || ' minutes'),
       station,
       CASE WHEN slot % 37 = 20 THEN -99 ELSE round(warmer + 6 - 4 * cos(2 * pi() * (slot - 18) / 144), 1) END,
       round(brighter * max(0, 70 * sin(pi() * (slot - 36) / 72))
             * CASE WHEN slot BETWEEN 76 AND 92 AND slot % 5 < 2 THEN 0.3 ELSE 1 END, 2),
       CASE WHEN slot % 37 = 20 THEN 2 ELSE 0 END
FROM slots, stations;
