{#
  Written by `python -m devtools.dbt_hook`. Do not edit.
  It translates these functions, which are marked @translated:

  pipelie_sql.checks.base.Subject.is_identifier
  pipelie_sql.checks.clock_in_disguise.clock_finding
  pipelie_sql.checks.clock_in_disguise.epoch_unit
  pipelie_sql.checks.degenerate.all_null
  pipelie_sql.checks.duplicate_rows._by_share
  pipelie_sql.checks.duplicate_rows.judge
  pipelie_sql.checks.parse_carnage._beside
  pipelie_sql.checks.parse_carnage._mostly_not_dates
  pipelie_sql.checks.parse_carnage._spreadsheet_dates
  pipelie_sql.checks.parse_carnage.date_formats
  pipelie_sql.checks.parse_carnage.dates
  pipelie_sql.checks.parse_carnage.has_off_format
  pipelie_sql.checks.parse_carnage.neither
  pipelie_sql.checks.parse_carnage.numbers
  pipelie_sql.checks.parse_carnage.off_format
  pipelie_sql.checks.shared.absent._is_real_label
  pipelie_sql.checks.shared.absent._is_structured
  pipelie_sql.checks.shared.absent.placeholder_text
  pipelie_sql.commands.dbt.settings._given
  pipelie_sql.commands.dbt.settings._names
  pipelie_sql.commands.dbt.settings._primary_key
  pipelie_sql.commands.dbt.settings._problem
  pipelie_sql.commands.dbt.settings._tested_key
  pipelie_sql.commands.dbt.settings.column_names
  pipelie_sql.commands.dbt.settings.is_binding
  pipelie_sql.commands.dbt.settings.mode_of
  pipelie_sql.commands.dbt.settings.read
  pipelie_sql.core.findings.is_ignored
  pipelie_sql.core.knowledge.roles.is_identifier
  pipelie_sql.core.knowledge.roles.names_date
  pipelie_sql.core.knowledge.roles.names_time
  pipelie_sql.core.knowledge.roles.promises_score
  pipelie_sql.core.knowledge.roles.suggests
  pipelie_sql.core.knowledge.roles.words
  pipelie_sql.core.knowledge.shapes.describe
  pipelie_sql.core.knowledge.shapes.format_of
  pipelie_sql.core.knowledge.shapes.formats
  pipelie_sql.core.knowledge.shapes.pattern_of
  pipelie_sql.core.knowledge.shapes.temporal_formats
  pipelie_sql.core.phrasing.percent
  pipelie_sql.core.size._odds_rose
  pipelie_sql.core.size.has_grown
  pipelie_sql.measures.base.Scope.common_count
  pipelie_sql.measures.text.Text.share
  pipelie_sql.measures.text.is_present
#}

{% macro version() %}
  {% do return('7d5e95f000') %}
{% endmacro %}

{% macro constants() %}
  {% do return({
    'warehouses': ['bigquery', 'duckdb', 'postgres', 'snowflake'],
    'modes': ['fail', 'warn', 'off'],
    'first_rows': 100000,
    'checks': ['clock_in_disguise', 'degenerate', 'parse_carnage', 'placeholders', 'duplicate_rows'],
    'weights': {
      'critical': 2,
      'warning': 1,
      'info': 0,
    },
  }) %}
{% endmacro %}

{% macro bigquery__warehouse() %}
  {% do return({
    'rolls_back': false,
    'persists_docs': true,
    'max_rows': 0,
    'max_bytes': 10737418240,
    'quoting': {
      'name': ['`', [['\\', '\\\\'], ['`', '\\`'], ['\n', '\\n'], ['\r', '\\r'], ['\t', '\\t']]],
      'literal': ["'", [['\\', '\\\\'], ["'", "\\'"], ['\n', '\\n'], ['\r', '\\r'], ['\t', '\\t']]],
    },
    'lists': {
      'pack': ['TO_JSON_STRING(JSON_ARRAY(', ', ', '))'],
      'is_copy': ['ROW_NUMBER() OVER (PARTITION BY TO_JSON_STRING(', '), TO_JSON_STRING(', ') ORDER BY %(first)s NULLS LAST) > 1'],
    },
    'types': {
      '': ['other', 'CASE WHEN NOT (%(ref)s IS NULL) THEN TO_JSON_STRING(%(ref)s) END', 'CASE WHEN NOT (%(ref)s IS NULL) THEN TO_JSON_STRING(%(ref)s) END', 'repeats'],
      'numeric': ['decimal', '%(ref)s', 'CAST(%(ref)s AS STRING)', 'repeats'],
      'bignumeric': ['decimal', '%(ref)s', 'CAST(%(ref)s AS STRING)', 'repeats'],
      'string': ['text', '%(ref)s', '%(ref)s', 'repeats'],
      'string collated': ['text', "COLLATE(%(ref)s, '')", "COLLATE(%(ref)s, '')", 'repeats'],
      'int64': ['integer', '%(ref)s', 'CAST(%(ref)s AS STRING)', 'repeats_0'],
      'float64': ['float', '%(ref)s', 'CAST(%(ref)s AS STRING)', 'repeats'],
      'bool': ['boolean', '%(ref)s', 'CAST(%(ref)s AS STRING)', 'repeats'],
      'date': ['date', '%(ref)s', 'CAST(%(ref)s AS STRING)', 'repeats'],
      'datetime': ['timestamp', '%(ref)s', 'CAST(%(ref)s AS STRING)', 'repeats'],
      'timestamp': ['instant', '%(ref)s', 'CAST(%(ref)s AS STRING)', 'repeats'],
      'json': ['json', 'CASE WHEN NOT (%(ref)s IS NULL) THEN TO_JSON_STRING(%(ref)s) END', 'CASE WHEN NOT (%(ref)s IS NULL) THEN TO_JSON_STRING(%(ref)s) END', 'repeats'],
      'struct': ['struct', 'CASE WHEN NOT (%(ref)s IS NULL) THEN TO_JSON_STRING(%(ref)s) END', 'CASE WHEN NOT (%(ref)s IS NULL) THEN TO_JSON_STRING(%(ref)s) END', 'repeats'],
      'bytes': ['other', '%(ref)s', 'TO_HEX(%(ref)s)', 'repeats'],
      'time': ['other', '%(ref)s', 'CAST(%(ref)s AS STRING)', 'repeats'],
      'geography': ['other', 'ST_ASTEXT(%(ref)s)', 'ST_ASTEXT(%(ref)s)', 'repeats'],
    },
    'sql': {
      'columns': "SELECT column_name, data_type, STRPOS(TO_JSON_STRING(c), 'und:ci') > 0 FROM %(database)s.%(schema)s.INFORMATION_SCHEMA.COLUMNS AS c WHERE table_name = %(table_text)s AND is_hidden = 'NO' ORDER BY ordinal_position",
      'size': 'SELECT size_bytes FROM %(database)s.%(schema)s.__TABLES__ WHERE table_id = %(table_text)s',
      'staging_tables': 'SELECT table_name FROM %(database)s.%(schema)s.INFORMATION_SCHEMA.TABLES WHERE STARTS_WITH(table_name, %(table_text)s)',
      'misformatted': "COUNT(CASE WHEN CASE WHEN %(text)s LIKE '%%,%%' THEN REGEXP_CONTAINS(%(text)s, '^ *[-+]?[.]?[0-9][0-9.,]*([eE][-+]?[0-9]+)? *$') WHEN %(text)s LIKE '_%%-%%__' AND LENGTH(%(text)s) <= 6 THEN REGEXP_CONTAINS(%(text)s, '^([0-9]{1,2}-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)|(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-[0-9]{2})$') END THEN 1 END)",
      'filled': 'COUNT(%(ref)s)',
      'placeholders': 'COUNT(CASE WHEN LENGTH(%(text)s) <= 36 AND (LOWER(TRIM(%(text)s, (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\\\'*#.?_-\\\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR %(text)s IN (\'\\\\N\', \'\\\\\\\\N\', \'\\\\0\')) THEN 1 END)',
      'present': 'COUNT(CASE WHEN NOT (LENGTH(%(text)s) <= 36 AND (LOWER(TRIM(%(text)s, (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\\\'*#.?_-\\\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR %(text)s IN (\'\\\\N\', \'\\\\\\\\N\', \'\\\\0\'))) THEN 1 END)',
      'date_like': "COUNT(CASE WHEN (LENGTH(%(text)s) < 24 OR %(text)s LIKE '%%:%%' OR %(text)s LIKE '%% %%') AND REGEXP_CONTAINS(%(text)s, '[0-9][-/.][0-9]{1,2}[-/.][0-9]|[0-9]:[0-9]{2}|^ *([0-9]{5}|[0-9]{8}|[0-9]{10}|[0-9]{13}) *$|[A-Za-z]{3}[-., ]+[0-9]{1,2}[a-z]{0,2}[-, ]+[0-9]{2}|[0-9][- ]?[A-Za-z]{3,9}[-, ]*[0-9]{2}') THEN 1 END)",
      'not_iso': "COUNT(CASE WHEN NOT REGEXP_CONTAINS(%(text)s, '^ *[0-9]{4}[-][0-9]{1,2}[-][0-9]{1,2} *$') OR REGEXP_CONTAINS(%(text)s, '^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))') THEN 1 END)",
      'epoch_like': 'COUNT(CASE WHEN %(value)s >= 946684800.0e0 THEN 1 END)',
      'screen': 'SELECT 0 AS part, %(packed)s AS summary FROM %(source)s',
      'filtered': '(SELECT * FROM %(source)s WHERE %(predicate)s) AS _rows',
      'first_rows': '(SELECT * FROM %(source)s LIMIT %(rows)s) AS _first',
      'first_values': '(SELECT %(ref)s FROM %(source)s WHERE NOT (LENGTH(%(text)s) <= 36 AND (LOWER(TRIM(%(text)s, (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\\\'*#.?_-\\\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR %(text)s IN (\'\\\\N\', \'\\\\\\\\N\', \'\\\\0\'))) LIMIT %(rows)s) AS _first',
      'rows_at_fault': 'SELECT * FROM %(source)s WHERE %(predicate)s',
      'rows_at_fault_by_window': 'SELECT * FROM (SELECT *, %(predicate)s AS _at_fault FROM %(source)s) AS _q WHERE _at_fault',
      'matches': "REGEXP_CONTAINS(%(text)s, '%(pattern)s')",
      'rows': 'SELECT 0 AS part, TO_JSON_STRING(JSON_ARRAY(n)) AS summary FROM (SELECT COUNT(*) AS n FROM %(source)s) AS _q',
      'rows_where': 'SELECT 0 AS part, TO_JSON_STRING(JSON_ARRAY(n)) AS summary FROM (SELECT COUNT(*) AS n FROM %(source)s WHERE %(predicate)s) AS _q',
      'repeats': 'SELECT 0 AS part, TO_JSON_STRING(JSON_ARRAY(n)) AS summary FROM (SELECT COUNT(*) - COUNT(DISTINCT FARM_FINGERPRINT(TO_JSON_STRING(STRUCT(%(values)s AS _0)))) AS n FROM %(source)s) AS _q',
      'surplus': 'SELECT 0 AS part, TO_JSON_STRING(JSON_ARRAY(n)) AS summary FROM (SELECT COALESCE(SUM(_n - 1), 0) AS n FROM (SELECT COUNT(*) AS _n FROM %(source)s GROUP BY %(values)s) AS _q) AS _q',
      'shapes': 'SELECT 0 AS part, TO_JSON_STRING(JSON_ARRAY(absent, place, shape, n, total, day_first, month_first, no_such_day)) AS summary FROM (SELECT absent, place, shape, n, total, day_first, month_first, no_such_day FROM (SELECT absent, shape, n, day_first, month_first, no_such_day, SUM(n) OVER (PARTITION BY TO_JSON_STRING(absent)) AS total, ROW_NUMBER() OVER (PARTITION BY TO_JSON_STRING(absent) ORDER BY n DESC, shape) AS place FROM (SELECT absent, CASE WHEN absent = 1 THEN v ELSE CASE WHEN NOT REGEXP_CONTAINS(v, \'[0-9]\') THEN \'a\' WHEN LENGTH(v) > 48 THEN \'\u2026\' WHEN REGEXP_CONTAINS(LOWER(v), \'^ *(([$\u20ac\xa3\xa5]|usd|eur|gbp) ?)?[-+]?[0-9][0-9.,]* ?((%%|mg|g|kg|kgs|grams?|lb|lbs|pounds?|oz|ounces?|t|tons?|mm|cm|m|km|in|inch|inches|ft|feet|mi|miles?|ml|cl|l|gal|ms|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|years?|kb|mb|gb|tb|w|kw|mw|gw|kwh|mwh|mph|km/h|kph|\xb0c|\xb0f|usd|eur|gbp|[\u20ac\xa3$])[.]?)? *$\') THEN TRANSLATE(LOWER(v), \'012345678\', \'999999999\') ELSE REGEXP_REPLACE(REGEXP_REPLACE(TRANSLATE(LOWER(v), \'012345678\', \'999999999\'), \'(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\', \'M\'), \'[^ -@[-`{-~\u20ac\xa3\xa5\xb0M]+\', \'a\') END END AS shape, SUM(n) AS n, SUM(day_first) AS day_first, SUM(month_first) AS month_first, SUM(no_such_day) AS no_such_day FROM (SELECT absent, CASE WHEN absent = 1 THEN v ELSE TRANSLATE(v, \'012345678\', \'999999999\') END AS v, SUM(n) AS n, SUM(CASE WHEN REGEXP_CONTAINS(v, \'^(1[3-9]|2[0-9]|3[01])[-/.](0?[1-9]|1[0-2])[-/.][0-9]{2,4}([^0-9]|$)\') THEN n ELSE 0 END) AS day_first, SUM(CASE WHEN REGEXP_CONTAINS(v, \'^(0?[1-9]|1[0-2])[-/.](1[3-9]|2[0-9]|3[01])[-/.][0-9]{2,4}([^0-9]|$)\') THEN n ELSE 0 END) AS month_first, SUM(CASE WHEN REGEXP_CONTAINS(v, \'^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))\') THEN n ELSE 0 END) AS no_such_day FROM (SELECT v, n, CASE WHEN LENGTH(v) <= 36 AND (LOWER(TRIM(v, (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\\\'*#.?_-\\\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR v IN (\'\\\\N\', \'\\\\\\\\N\', \'\\\\0\')) THEN 1 ELSE 0 END AS absent FROM (SELECT %(text)s AS v, COUNT(*) AS n FROM %(source)s WHERE NOT (%(ref)s IS NULL) GROUP BY 1) AS _q) AS _q GROUP BY 1, 2) AS _q GROUP BY 1, 2) AS _q) AS _q WHERE place <= 60) AS _q',
      'bulk': 'SELECT 0 AS part, TO_JSON_STRING(JSON_ARRAY(n, low, high)) AS summary FROM (SELECT n, CASE WHEN low >= 946684800.0e0 THEN FLOOR(low / 86400.0e0) * 86400.0e0 ELSE 0 END AS low, CASE WHEN high >= 946684800.0e0 THEN FLOOR(high / 86400.0e0) * 86400.0e0 ELSE 0 END AS high FROM (SELECT COUNT(*) AS n, MIN(CASE WHEN so_far > 0.019999999999999997e0 * total THEN v END) AS low, MAX(CASE WHEN total - so_far + n > 0.019999999999999997e0 * total THEN v END) AS high FROM (SELECT v, n, SUM(n) OVER (ORDER BY v) AS so_far, SUM(n) OVER () AS total FROM (SELECT %(value)s AS v, COUNT(*) AS n FROM %(source)s WHERE %(value)s > -1.7976931348623157e+308 AND %(value)s < 1.7976931348623157e+308 GROUP BY 1) AS _q) AS _q) AS _q) AS _q',
      'survey': 'WITH _text_counts AS (SELECT c, v, n, LENGTH(v) AS len, CASE WHEN n < 1 AND LENGTH(v) > 8 THEN 0 WHEN LENGTH(v) <= 36 AND (LOWER(TRIM(v, (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\\\'*#.?_-\\\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR v IN (\'\\\\N\', \'\\\\\\\\N\', \'\\\\0\')) THEN 1 ELSE 0 END AS absent FROM (SELECT c, v, COUNT(*) AS n FROM (SELECT CAST(SUBSTRING(_name, 3) AS INT64) AS c, _cell AS v FROM (SELECT %(text)s AS _s0 FROM %(source)s) UNPIVOT INCLUDE NULLS (_cell FOR _name IN (_s0))) AS _q WHERE NOT v IS NULL GROUP BY c, v) AS _q), _text_columns AS (SELECT c, SUM(n) AS filled, COUNT(*) AS labels, SUM(n * len) AS characters, MAX(len) AS longest, MAX(n) AS top, CAST(CEIL(COUNT(*) / 987654000) AS INT64) AS stride, MAX(CASE WHEN n >= 5 THEN len ELSE 0 END) AS longest_shared, CASE WHEN COUNT(*) <= 1000 AND 2 * SUM(CASE WHEN (v LIKE \'19__-__\' OR v LIKE \'20__-__\' OR v LIKE \'19__-__-__%%\' OR v LIKE \'20__-__-__%%\' OR v LIKE \'__:__:__%%\') THEN n ELSE 0 END) <= SUM(n * (1 - absent)) AND SUM(CASE WHEN n < 5 THEN n * (1 - absent) ELSE 0 END) <= 0.45 * SUM(n * (1 - absent)) AND COUNT(CASE WHEN n < 5 THEN 1 END) <= 30 + 4 * COUNT(CASE WHEN n >= 5 THEN 1 END) AND (COUNT(CASE WHEN n >= 5 THEN 1 END) >= 3 OR SUM(CASE WHEN n < 5 THEN n * (1 - absent) ELSE 0 END) <= 0.1 * SUM(n * (1 - absent))) THEN 1 ELSE 0 END AS category FROM _text_counts GROUP BY c), _text_values AS (SELECT t.c, v, n, len, absent, category, longest, longest_shared, labels, top, filled, CASE WHEN n >= 25 OR absent = 1 THEN 1 ELSE stride END AS w FROM _text_counts AS t JOIN _text_columns AS s ON t.c = s.c WHERE stride = 1 OR n >= 25 OR absent = 1 OR (MOD(FARM_FINGERPRINT(TO_JSON_STRING(STRUCT(v AS _0))), stride) = 0)), _text_labels AS (SELECT *, CASE WHEN FALSE OR (LOWER(v) IN (\'y\', \'n\', \'yes\', \'no\', \'true\', \'false\', \'0\', \'1\') OR SUBSTRING(v, 1, 10) IN (\'0001-01-01\', \'1753-01-01\', \'1800-01-01\', \'1899-12-30\', \'1899-12-31\', \'1900-01-01\', \'1901-01-01\', \'1904-01-01\', \'1969-12-31\', \'1970-01-01\', \'2099-12-31\', \'2999-12-31\', \'9999-01-01\', \'9999-12-31\')) THEN 0 WHEN is_private = 1 OR identifying = 1 THEN 1 WHEN FALSE THEN 0 ELSE given_name * full_name * (1 - thing) END AS withheld FROM (SELECT *, CASE WHEN FALSE THEN 0 WHEN FALSE OR 2 * plain_values < all_values THEN 1 WHEN FALSE THEN 0 WHEN 2 * sentences >= all_values OR 3 * given_names > plain_values OR id_numbers >= 10 OR id_numbers > 0 AND FALSE OR full_names >= GREATEST(2, 0.6 * plain_values) AND 3 * things <= full_names THEN 1 ELSE 0 END AS is_private FROM (SELECT *, COUNT(*) OVER (PARTITION BY TO_JSON_STRING(c)) AS all_values, SUM(1 - identifying) OVER (PARTITION BY TO_JSON_STRING(c)) AS plain_values, SUM(prose) OVER (PARTITION BY TO_JSON_STRING(c)) AS sentences, SUM(id_number) OVER (PARTITION BY TO_JSON_STRING(c)) AS id_numbers, SUM(given_name * (1 - thing)) OVER (PARTITION BY TO_JSON_STRING(c)) AS given_names, SUM(full_name) OVER (PARTITION BY TO_JSON_STRING(c)) AS full_names, SUM(full_name * thing) OVER (PARTITION BY TO_JSON_STRING(c)) AS things FROM (SELECT *, CASE WHEN REGEXP_CONTAINS(LOWER(v), \'[^ @]@[^ @]+[.][a-z]|://[^ /]+@|://[^ /]*:[^ ]+@|(pass(wor)?d?|pwd?|secret|token|key|sig|signature|auth|credentials?)( ?=|" ?:)|(password|secret|token|authorization) ?:|bearer [^ ]{6}|^basic [^ ]+=$|-----begin |^[^0-9a-z]*[0-9]+,?[0-9]{3}[.][0-9]{1,2}( ?[^0-9 .]{1,3})?$|[+][0-9][0-9 ().-]{7}|[0-9]{9}|[0-9]{3}[) .-]+[0-9]{2,4}[ .-][0-9]{3}|^[(]?0[0-9]{1,4}[)]?[ /-][0-9]{3}[0-9 -]{3}|^[0-9]{3}-[0-9]{4}$|^([0-9]{2}[ .]){3}[0-9]|^[a-z]{2}[0-9]{2} ?[a-z0-9]{4} ?[0-9]{4} ?[0-9]{3}|^[a-z]{2}[0-9]{6}[a-d]$|(^|[^0-9.])([0-9]{1,3}[.]){3}[0-9]{1,3}([^0-9.]|$)|[0-9a-f]:[0-9a-f]*:[0-9a-f]*:[0-9a-f]*:|^[0-9a-f]{4}:[0-9a-f]*::?[0-9a-f]|[0-9][.][0-9]{4,}, ?-?[0-9]+[.][0-9]{4}|[0-9a-f]{20}|[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-|[0-9][a-z]+[0-9]+[a-z][a-z0-9]{8}|[a-z0-9]{32}|^((sk|pk|tok|gh[pos]|glpat|xox[a-z])[_-]|bearer |eyj|akia)[^ ]{12}|^[$][0-9a-z]+[$]|^[0-9]+[a-z]?,? .* (st|street|rd|road|ave|avenue|lane|ln|drive|dr|blvd|boulevard|way|court|ct|place|close|terrace)([ ,.]|$)|(stra[^ ]{1,2}e|str[.]|weg|gasse|platz|straat|laan|vej|veien|gata|gatan) [0-9]|^[0-9]+,? (rue|avenue|boulevard) |^(via|calle|avenida|rua) .* [0-9]+\') THEN 1 ELSE 0 END AS identifying, CASE WHEN REGEXP_CONTAINS(v, \'^([^ ]+ ){8}|^([^ ]+ ){4,}[^ ]+[.!?]$\') THEN 1 ELSE 0 END AS prose, CASE WHEN REGEXP_CONTAINS(LOWER(v), \'^([a-z]{1,5}[ _/#-]?([0-9]{1,4}[/-])?|[0-9])[0-9]{4,}-?[a-z0-9]{0,2}$\') THEN 1 ELSE 0 END AS id_number, CASE WHEN INSTR(\' aaron abdul abigail adam adrian agnes ahmad ahmed aiko aisha akira alan albert alberto alejandro alex alexander alexandra ali alice alicia amanda amara amelia amina amir amit amy ana anders andre andrea andreas andrew angela anil anita ann anna anne anthony antonio arjun arthur ashley astrid barbara beatriz ben benjamin betty bjorn bob brandon brenda brian bruce bruno camille carl carla carlos carmen carol caroline catherine charles charlie chen chidi chloe chris christian christina christine christopher claire clara claudia cynthia dan daniel daniela dave david deborah deepak denise dennis diana diane diego dmitri donald donna dorothy douglas eduardo edward elena elizabeth ella ellen emeka emil emily emma eric erik erin ethan eva eve fatima felix fernando fiona francesca francesco francisco frank fred gabriel gary george giovanni giulia giuseppe grace greg gregory hana hannah hans harry hassan heather heidi helen henry hiroshi hugo ian ibrahim igor ines ingrid irene irina isaac isabel isabella ivan jack jacob james jane janet jason javier jean jeff jeffrey jennifer jeremy jessica jim joan joao joe johan john jonas jonathan jorge jose joseph joshua joyce juan judith judy julia julie justin karen karl kate katherine kathleen kelly kenji kenneth kevin kim kimberly klaus kofi kwame larry lars laura lauren leila lena leo liam linda lisa luca lucas lucia lucy luis luke manuel marco margaret maria marie mario mark marta martha martin mary mateo matthew maya megan mehmet mei melissa mia michael michelle miguel mike mohamed mohammed monica muhammad mustafa nadia nancy natalia natalie nathan ngozi nicholas nicolas nicole nina noah nora olga oliver olivia omar oscar pablo pamela paolo patricia patrick paul paula pedro peter philip pierre piotr priya rachel rafael rahul raj ravi raymond rebecca ricardo richard rita robert roberto roger ronald rosa ruth ryan sam samantha samuel sandra sanjay sara sarah scott sean sergei sharon simon sofia sophia sophie stefan stephanie stephen steve steven susan sven tariq teresa thomas tim timothy tom tomas tyler uma victor vikram vincent walter wei wendy william xavier yuki yusuf zainab zara zoe \', \' \' || REGEXP_REPLACE(LOWER(v), \'^ *(dr|mr|mrs|ms|prof)[.]? |^[^,]*, *|[ ._0-9-].*\', \'\') || \' \') > 0 THEN 1 ELSE 0 END AS given_name, CASE WHEN REGEXP_CONTAINS(v, \'^(([^ -@[-~][\\\'.]?|Ma?c)?[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+)(-[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+))?[.,]?|[^ -@[-~][.]) ((([^ -@[-~][\\\'.]?|Ma?c)?[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+)(-[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+))?[.]?|[^ -@[-~][.]?|van|von|der|den|de|da|di|del|la|bin|al) )*(([^ -@[-~][\\\'.]?|Ma?c)?[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+)(-[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+))?|[^ -@[-~][.])$\') THEN 1 ELSE 0 END AS full_name, CASE WHEN INSTR(\' africa age air airline airlines airport airways america amount app applicant approver asia assignee attendee author avenue balance bank basic bay beach beneficiary blue borrower brand buyer campaign candidate cardholder carrier cash category center central centre channel city claimant class client cliente club co college column company confirmed contact corp count country county course credit currency cust customer dark data debit department direct district doctor domain donor driver drug east eastern email emp employee enabled energy europe event father feature file first flag food format fort free full gas gender general gift gmbh grade group guardian guest health heights high holder home hospital in inc insured island islands item job kin kind kunde lake language large las length level light limit llc locale location los low ltd manager medium member method metric mobile mode model month mother network new no non north northern not nurse office oil old on online org organisation organization other owner paciente pacific paid park part passenger patient payee payer people person physician place plan policyholder port postcode power premium price priority private product project provider province public pupil rate rating reason recipient red region rep reporter republic requester resident reviewer river road role saint sales salesperson san santa scheme school score search second segment self sender service sex shop size sku small social source south southern species spouse springs square st staff stage standard state station status store street student subscriber supervisor supplier support table teacher team tenant tier title total town type united university user usuario valid valley vendor verified version very voter warehouse web west western year zip \', \' \' || REGEXP_REPLACE(LOWER(v), \' .*\', \'\') || \' \') > 0 OR INSTR(\' africa age air airline airlines airport airways america amount app applicant approver asia assignee attendee author avenue balance bank basic bay beach beneficiary blue borrower brand buyer campaign candidate cardholder carrier cash category center central centre channel city claimant class client cliente club co college column company confirmed contact corp count country county course credit currency cust customer dark data debit department direct district doctor domain donor driver drug east eastern email emp employee enabled energy europe event father feature file first flag food format fort free full gas gender general gift gmbh grade group guardian guest health heights high holder home hospital in inc insured island islands item job kin kind kunde lake language large las length level light limit llc locale location los low ltd manager medium member method metric mobile mode model month mother network new no non north northern not nurse office oil old on online org organisation organization other owner paciente pacific paid park part passenger patient payee payer people person physician place plan policyholder port postcode power premium price priority private product project provider province public pupil rate rating reason recipient red region rep reporter republic requester resident reviewer river road role saint sales salesperson san santa scheme school score search second segment self sender service sex shop size sku small social source south southern species spouse springs square st staff stage standard state station status store street student subscriber supervisor supplier support table teacher team tenant tier title total town type united university user usuario valid valley vendor verified version very voter warehouse web west western year zip \', \' \' || REGEXP_REPLACE(LOWER(v), \'.* \', \'\') || \' \') > 0 OR REGEXP_CONTAINS(LOWER(v), \'(tion|sion|ment|ness|ity|ics|ogy|ware|ies|ive|ous|able|ical|[a-z]{4}(ing|ed))( |$)\') THEN 1 ELSE 0 END AS thing FROM (SELECT c, v, n, len, offered FROM (SELECT c, v, n, len, labels, top, CASE WHEN n >= %(common)s AND NOT ((v LIKE \'19__-__\' OR v LIKE \'20__-__\' OR v LIKE \'19__-__-__%%\' OR v LIKE \'20__-__-__%%\' OR v LIKE \'__:__:__%%\') AND (NOT (SUBSTRING(v, 1, 10) IN (\'0001-01-01\', \'1753-01-01\', \'1800-01-01\', \'1899-12-30\', \'1899-12-31\', \'1900-01-01\', \'1901-01-01\', \'1904-01-01\', \'1969-12-31\', \'1970-01-01\', \'2099-12-31\', \'2999-12-31\', \'9999-01-01\', \'9999-12-31\')) AND (n < top OR n < 0.9 * filled))) OR category = 1 AND (n >= 5 OR len <= longest_shared + 12 AND v NOT LIKE \'%%@%%\') THEN 1 ELSE 0 END AS offered FROM _text_values WHERE TRUE AND absent = 0 AND len <= 200 AND (category = 1 OR top >= %(common)s)) AS _q WHERE offered = 1 OR (MOD(FARM_FINGERPRINT(TO_JSON_STRING(STRUCT(v AS _0))), CAST(CEIL(labels / 50.0e0) AS INT64)) = 0)) AS _q) AS _q) AS _q) AS _q) SELECT 0 AS part, TO_JSON_STRING(JSON_ARRAY(c, filled, labels, characters, top, category)) AS summary FROM (SELECT c, filled, labels, characters, top, category FROM _text_columns) AS _q UNION ALL SELECT 1 AS part, TO_JSON_STRING(JSON_ARRAY(c, v, n)) AS summary FROM (SELECT c, v, n FROM (SELECT c, v, n, absent FROM (SELECT c, v, n, absent FROM _text_values WHERE absent = 1 UNION ALL SELECT c, v, n, 0 AS absent FROM _text_labels WHERE offered = 1 AND withheld = 0) AS _q) AS _q WHERE absent = 1) AS _q UNION ALL SELECT 2 AS part, TO_JSON_STRING(JSON_ARRAY(c, shape, n)) AS summary FROM (SELECT c, shape, n FROM (SELECT c, shape, n, ROW_NUMBER() OVER (PARTITION BY TO_JSON_STRING(c) ORDER BY n DESC, shape) AS place FROM (SELECT c, shape, SUM(n) AS n FROM (SELECT c, CASE WHEN NOT REGEXP_CONTAINS(v, \'[0-9]\') THEN \'a\' WHEN LENGTH(v) > 48 THEN \'\u2026\' WHEN REGEXP_CONTAINS(LOWER(v), \'^ *(([$\u20ac\xa3\xa5]|usd|eur|gbp) ?)?[-+]?[0-9][0-9.,]* ?((%%|mg|g|kg|kgs|grams?|lb|lbs|pounds?|oz|ounces?|t|tons?|mm|cm|m|km|in|inch|inches|ft|feet|mi|miles?|ml|cl|l|gal|ms|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|years?|kb|mb|gb|tb|w|kw|mw|gw|kwh|mwh|mph|km/h|kph|\xb0c|\xb0f|usd|eur|gbp|[\u20ac\xa3$])[.]?)? *$\') THEN TRANSLATE(LOWER(v), \'012345678\', \'999999999\') ELSE REGEXP_REPLACE(REGEXP_REPLACE(TRANSLATE(LOWER(v), \'012345678\', \'999999999\'), \'(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\', \'M\'), \'[^ -@[-`{-~\u20ac\xa3\xa5\xb0M]+\', \'a\') END AS shape, n * w AS n FROM _text_values WHERE absent = 0) AS _q GROUP BY c, shape) AS _q) AS _q WHERE place <= 60) AS _q UNION ALL SELECT 3 AS part, TO_JSON_STRING(JSON_ARRAY(c, len, n, labels)) AS summary FROM (SELECT c, len, SUM(n * w) AS n, SUM(w) AS labels FROM _text_values WHERE len > longest - 12 AND absent = 0 GROUP BY c, len) AS _q UNION ALL SELECT 4 AS part, TO_JSON_STRING(JSON_ARRAY(c, marks, n, labels)) AS summary FROM (SELECT c, CASE WHEN CASE WHEN digits THEN REGEXP_CONTAINS(v, \'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$\') ELSE FALSE END THEN 1 ELSE 0 END + CASE WHEN CASE WHEN digits THEN REGEXP_CONTAINS(v, \'^0[0-9]+$\') ELSE FALSE END THEN 2 ELSE 0 END + CASE WHEN CASE WHEN digits THEN REGEXP_CONTAINS(v, \'^(1[3-9]|2[0-9]|3[01])[-/.](0?[1-9]|1[0-2])[-/.][0-9]{2,4}([^0-9]|$)\') ELSE FALSE END THEN 4 ELSE 0 END + CASE WHEN CASE WHEN digits THEN REGEXP_CONTAINS(v, \'^(0?[1-9]|1[0-2])[-/.](1[3-9]|2[0-9]|3[01])[-/.][0-9]{2,4}([^0-9]|$)\') ELSE FALSE END THEN 8 ELSE 0 END + CASE WHEN CASE WHEN digits THEN REGEXP_CONTAINS(v, \'^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))\') ELSE FALSE END THEN 16 ELSE 0 END + CASE WHEN CASE WHEN odd THEN REGEXP_CONTAINS(v, \'[\\\\x{FFFD}\\\\x{0080}-\\\\x{009F}]|[\xc3\xc2\xd0\xd1][\\\\x{0080}-\\\\x{00BF}\u20ac\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\u017d\u02dc\u2122\u0161\u203a\u0153\u017e\u0178]|[a-z][\xc4\xc5][\\\\x{0080}-\\\\x{00BF}\u20ac\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\u017d\u02dc\u2122\u0161\u203a\u0153\u017e\u0178]|\xe2\u20ac|\xef\xbb\xbf|\xf0\u0178|[a-z][a-z][\xc0-\xd6\xd8-\xde][a-z]\') ELSE FALSE END THEN 32 ELSE 0 END + CASE WHEN CASE WHEN odd THEN REGEXP_CONTAINS(v, \'&(amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|[a-zA-Z](acute|grave|uml|tilde|circ)|#[0-9]{2,5}|#x[0-9A-Fa-f]{2,4});|</[a-zA-Z][a-zA-Z0-9]{0,6}>|<(br|BR|p|hr) ?/?>\') ELSE FALSE END THEN 64 ELSE 0 END + CASE WHEN CASE WHEN odd THEN REGEXP_CONTAINS(v, \'[\\\\x{0000}-\\\\x{0008}\\\\x{000B}\\\\x{000C}\\\\x{000E}-\\\\x{001F}\\\\x{007F}\\\\x{00AD}\\\\x{200B}\\\\x{2060}\\\\x{FEFF}]|^[\\\\x{00A0}\\\\x{200E}\\\\x{200F}]|[\\\\x{00A0}\\\\x{200E}\\\\x{200F}\\\\x{000D}]$\') ELSE FALSE END THEN 128 ELSE 0 END + CASE WHEN v LIKE \'_%% _%%\' THEN 256 ELSE 0 END + CASE WHEN v LIKE \'%%...\' OR v LIKE \'%%\u2026\' THEN 512 ELSE 0 END AS marks, SUM(n * w) AS n, SUM(w) AS labels FROM (SELECT c, v, n, w, REGEXP_CONTAINS(v, \'^ *[-+.]?[0-9][^a-df-z]*$|^[0-9]+[-/.]\') AS digits, REGEXP_CONTAINS(v, \'[^ -%%\\\'-;=-~]\') AS odd FROM _text_values WHERE absent = 0) AS _q GROUP BY 1, 2) AS _q UNION ALL SELECT 5 AS part, TO_JSON_STRING(JSON_ARRAY(n_any, n_signed, n_us_state, n_region)) AS summary FROM (SELECT COUNT(CASE WHEN REGEXP_CONTAINS(v, \'^\') THEN 1 END) AS n_any, COUNT(CASE WHEN REGEXP_CONTAINS(v, \'[+]\') THEN 1 END) AS n_signed, COUNT(CASE WHEN REGEXP_CONTAINS(v, \'^(ak|al|ar|az|ca|co|ct|dc|de|fl|ga|hi|ia|id|il|in|ks|ky|la|ma|md|me|mi|mn|mo|ms|mt|nc|nd|ne|nh|nj|nm|nv|ny|oh|ok|or|pa|pr|ri|sc|sd|tn|tx|ut|va|vt|wa|wi|wv|wy)$\') THEN 1 END) AS n_us_state, COUNT(CASE WHEN REGEXP_CONTAINS(v, \'^(af|anz|apac|as|asia|emea|eu|europe|latam|oc|sa)$\') THEN 1 END) AS n_region FROM (SELECT DISTINCT LOWER(v) AS v FROM (SELECT c, v, n, absent FROM (SELECT c, v, n, absent FROM _text_values WHERE absent = 1 UNION ALL SELECT c, v, n, 0 AS absent FROM _text_labels WHERE offered = 1 AND withheld = 0) AS _q) AS _q WHERE absent = 0) AS _q) AS _q',
      'repeats_0': 'SELECT 0 AS part, TO_JSON_STRING(JSON_ARRAY(n)) AS summary FROM (SELECT COUNT(*) AS n FROM (SELECT %(value)s AS _k FROM %(source)s GROUP BY 1 HAVING COUNT(*) > 1) AS _q) AS _q',
    },
  }) %}
{% endmacro %}

{% macro duckdb__warehouse() %}
  {% do return({
    'rolls_back': true,
    'persists_docs': true,
    'max_rows': 100000000,
    'max_bytes': 0,
    'quoting': {
      'name': ['"', [['"', '""']]],
      'literal': ["'", [["'", "''"]]],
    },
    'lists': {
      'pack': ['CAST(JSON_ARRAY(', ', ', ') AS TEXT)'],
      'is_copy': ['ROW_NUMBER() OVER (PARTITION BY ', ', ', ' ORDER BY %(first)s) > 1'],
    },
    'types': {
      '': ['other', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'tinyint': ['integer', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats_0'],
      'smallint': ['integer', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats_0'],
      'integer': ['integer', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats_0'],
      'bigint': ['integer', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats_0'],
      'utinyint': ['integer', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats_0'],
      'usmallint': ['integer', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats_0'],
      'uinteger': ['integer', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats_0'],
      'ubigint': ['integer', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats_0'],
      'hugeint': ['integer', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats_1'],
      'uhugeint': ['integer', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats_1'],
      'float': ['float', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'double': ['float', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'varchar': ['text', '%(ref)s', '%(ref)s', 'repeats'],
      'varchar collated': ['text', '(%(ref)s COLLATE "binary")', '(%(ref)s COLLATE "binary")', 'repeats'],
      'enum': ['text', 'CAST(%(ref)s AS TEXT)', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'enum collated': ['text', '(%(ref)s COLLATE "binary")', '(%(ref)s COLLATE "binary")', 'repeats'],
      'timestamp': ['timestamp', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'timestamp_s': ['timestamp', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'timestamp_ms': ['timestamp', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'timestamp_ns': ['timestamp', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'timestamp with time zone': ['instant', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'decimal': ['decimal', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'boolean': ['boolean', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'date': ['date', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'uuid': ['uuid', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'json': ['json', 'CAST(%(ref)s AS TEXT)', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'variant': ['json', 'CAST(%(ref)s AS TEXT)', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'struct': ['struct', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
    },
    'sql': {
      'columns': "SELECT column_name, column_type, column_type = 'VARCHAR' FROM (DESCRIBE %(relation)s)",
      'size': none,
      'staging_tables': none,
      'misformatted': "COUNT(CASE WHEN CASE WHEN %(text)s LIKE '%%,%%' THEN REGEXP_MATCHES(%(text)s, '^ *[-+]?[.]?[0-9][0-9.,]*([eE][-+]?[0-9]+)? *$') WHEN %(text)s LIKE '_%%-%%__' AND LENGTH(%(text)s) <= 6 THEN REGEXP_MATCHES(%(text)s, '^([0-9]{1,2}-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)|(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-[0-9]{2})$') END THEN 1 END)",
      'filled': 'COUNT(%(ref)s)',
      'placeholders': "COUNT(CASE WHEN LENGTH(%(text)s) <= 36 AND (LOWER(REGEXP_REPLACE(%(text)s, '^[\\x{0020}\\x{0009}\\x{000D}\\x{000A}\\x{007B}\\x{007D}\\x{005B}\\x{005D}\\x{0028}\\x{0029}\\x{003C}\\x{003E}\\x{0022}\\x{0027}\\x{002A}\\x{0023}\\x{002E}\\x{003F}\\x{005F}\\x{002D}\\x{005C}\\x{002F}]+|[\\x{0020}\\x{0009}\\x{000D}\\x{000A}\\x{007B}\\x{007D}\\x{005B}\\x{005D}\\x{0028}\\x{0029}\\x{003C}\\x{003E}\\x{0022}\\x{0027}\\x{002A}\\x{0023}\\x{002E}\\x{003F}\\x{005F}\\x{002D}\\x{005C}\\x{002F}]+$', '', 'g')) IN ('', 'n/a', 'n.a', 'n/d', 'na', 'nan', 'nat', 'null', 'nul', 'undefined', 'missing', 'unknown', 'unk', 'unspecified', 'not available', 'unavailable', 'not specified', 'not provided', 'not known', 'not set', 'no data', 'no value', 'tbd', 'tba', 'tbc', 'todo', 'fixme', 'placeholder', 'xxxx', 'xxxxx', 'value!', 'ref!', 'div/0!', 'num!', 'object object', 'lorem ipsum', '0000-00-00', '0000-00-00 00:00:00', 'null!', 'system.dbnull', 'hive_default_partition', '00000000-0000-0000-0000-000000000000', 'ffffffff-ffff-ffff-ffff-ffffffffffff', 'none', 'nil', 'empty', 'blank', 'not applicable', 'xxx', 'dummy') OR %(text)s IN ('\\N', '\\\\N', '\\0')) THEN 1 END)",
      'present': "COUNT(CASE WHEN NOT (LENGTH(%(text)s) <= 36 AND (LOWER(REGEXP_REPLACE(%(text)s, '^[\\x{0020}\\x{0009}\\x{000D}\\x{000A}\\x{007B}\\x{007D}\\x{005B}\\x{005D}\\x{0028}\\x{0029}\\x{003C}\\x{003E}\\x{0022}\\x{0027}\\x{002A}\\x{0023}\\x{002E}\\x{003F}\\x{005F}\\x{002D}\\x{005C}\\x{002F}]+|[\\x{0020}\\x{0009}\\x{000D}\\x{000A}\\x{007B}\\x{007D}\\x{005B}\\x{005D}\\x{0028}\\x{0029}\\x{003C}\\x{003E}\\x{0022}\\x{0027}\\x{002A}\\x{0023}\\x{002E}\\x{003F}\\x{005F}\\x{002D}\\x{005C}\\x{002F}]+$', '', 'g')) IN ('', 'n/a', 'n.a', 'n/d', 'na', 'nan', 'nat', 'null', 'nul', 'undefined', 'missing', 'unknown', 'unk', 'unspecified', 'not available', 'unavailable', 'not specified', 'not provided', 'not known', 'not set', 'no data', 'no value', 'tbd', 'tba', 'tbc', 'todo', 'fixme', 'placeholder', 'xxxx', 'xxxxx', 'value!', 'ref!', 'div/0!', 'num!', 'object object', 'lorem ipsum', '0000-00-00', '0000-00-00 00:00:00', 'null!', 'system.dbnull', 'hive_default_partition', '00000000-0000-0000-0000-000000000000', 'ffffffff-ffff-ffff-ffff-ffffffffffff', 'none', 'nil', 'empty', 'blank', 'not applicable', 'xxx', 'dummy') OR %(text)s IN ('\\N', '\\\\N', '\\0'))) THEN 1 END)",
      'date_like': "COUNT(CASE WHEN (LENGTH(%(text)s) < 24 OR %(text)s LIKE '%%:%%' OR %(text)s LIKE '%% %%') AND REGEXP_MATCHES(%(text)s, '[0-9][-/.][0-9]{1,2}[-/.][0-9]|[0-9]:[0-9]{2}|^ *([0-9]{5}|[0-9]{8}|[0-9]{10}|[0-9]{13}) *$|[A-Za-z]{3}[-., ]+[0-9]{1,2}[a-z]{0,2}[-, ]+[0-9]{2}|[0-9][- ]?[A-Za-z]{3,9}[-, ]*[0-9]{2}') THEN 1 END)",
      'not_iso': "COUNT(CASE WHEN NOT REGEXP_MATCHES(%(text)s, '^ *[0-9]{4}[-][0-9]{1,2}[-][0-9]{1,2} *$') OR REGEXP_MATCHES(%(text)s, '^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))') THEN 1 END)",
      'epoch_like': 'COUNT(CASE WHEN %(value)s >= 946684800.0e0 THEN 1 END)',
      'screen': 'SELECT 0 AS part, %(packed)s AS summary FROM %(source)s',
      'filtered': '(SELECT * FROM %(source)s WHERE %(predicate)s) AS _rows',
      'first_rows': '(SELECT * FROM %(source)s LIMIT %(rows)s) AS _first',
      'first_values': "(SELECT %(ref)s FROM %(source)s WHERE NOT (LENGTH(%(text)s) <= 36 AND (LOWER(REGEXP_REPLACE(%(text)s, '^[\\x{0020}\\x{0009}\\x{000D}\\x{000A}\\x{007B}\\x{007D}\\x{005B}\\x{005D}\\x{0028}\\x{0029}\\x{003C}\\x{003E}\\x{0022}\\x{0027}\\x{002A}\\x{0023}\\x{002E}\\x{003F}\\x{005F}\\x{002D}\\x{005C}\\x{002F}]+|[\\x{0020}\\x{0009}\\x{000D}\\x{000A}\\x{007B}\\x{007D}\\x{005B}\\x{005D}\\x{0028}\\x{0029}\\x{003C}\\x{003E}\\x{0022}\\x{0027}\\x{002A}\\x{0023}\\x{002E}\\x{003F}\\x{005F}\\x{002D}\\x{005C}\\x{002F}]+$', '', 'g')) IN ('', 'n/a', 'n.a', 'n/d', 'na', 'nan', 'nat', 'null', 'nul', 'undefined', 'missing', 'unknown', 'unk', 'unspecified', 'not available', 'unavailable', 'not specified', 'not provided', 'not known', 'not set', 'no data', 'no value', 'tbd', 'tba', 'tbc', 'todo', 'fixme', 'placeholder', 'xxxx', 'xxxxx', 'value!', 'ref!', 'div/0!', 'num!', 'object object', 'lorem ipsum', '0000-00-00', '0000-00-00 00:00:00', 'null!', 'system.dbnull', 'hive_default_partition', '00000000-0000-0000-0000-000000000000', 'ffffffff-ffff-ffff-ffff-ffffffffffff', 'none', 'nil', 'empty', 'blank', 'not applicable', 'xxx', 'dummy') OR %(text)s IN ('\\N', '\\\\N', '\\0'))) LIMIT %(rows)s) AS _first",
      'rows_at_fault': 'SELECT * FROM %(source)s WHERE %(predicate)s',
      'rows_at_fault_by_window': 'SELECT * FROM (SELECT *, %(predicate)s AS _at_fault FROM %(source)s) AS _q WHERE _at_fault',
      'matches': "REGEXP_MATCHES(%(text)s, '%(pattern)s')",
      'stacked_screen': 'SELECT c AS part, %(packed)s AS summary FROM (SELECT UNNEST(RANGE(%(width)s)) AS c, UNNEST([%(values)s]) AS v FROM %(source)s) AS _q GROUP BY 1',
      'rows': 'SELECT 0 AS part, CAST(JSON_ARRAY(n) AS TEXT) AS summary FROM (SELECT COUNT(*) AS n FROM %(source)s) AS _q',
      'rows_where': 'SELECT 0 AS part, CAST(JSON_ARRAY(n) AS TEXT) AS summary FROM (SELECT COUNT(*) AS n FROM %(source)s WHERE %(predicate)s) AS _q',
      'repeats': 'SELECT 0 AS part, CAST(JSON_ARRAY(n) AS TEXT) AS summary FROM (SELECT COUNT(*) - COUNT(DISTINCT HASH(%(values)s)) AS n FROM %(source)s) AS _q',
      'surplus': 'SELECT 0 AS part, CAST(JSON_ARRAY(n) AS TEXT) AS summary FROM (SELECT COALESCE(SUM(_n - 1), 0) AS n FROM (SELECT COUNT(*) AS _n FROM %(source)s GROUP BY %(values)s) AS _q) AS _q',
      'shapes': "SELECT 0 AS part, CAST(JSON_ARRAY(absent, place, shape, n, total, day_first, month_first, no_such_day) AS TEXT) AS summary FROM (SELECT absent, place, shape, n, total, day_first, month_first, no_such_day FROM (SELECT absent, shape, n, day_first, month_first, no_such_day, SUM(n) OVER (PARTITION BY absent) AS total, ROW_NUMBER() OVER (PARTITION BY absent ORDER BY n DESC, shape NULLS FIRST) AS place FROM (SELECT absent, CASE WHEN absent = 1 THEN v ELSE CASE WHEN NOT REGEXP_MATCHES(v, '[0-9]') THEN 'a' WHEN LENGTH(v) > 48 THEN '\u2026' WHEN REGEXP_MATCHES(LOWER(v), '^ *(([$\u20ac\xa3\xa5]|usd|eur|gbp) ?)?[-+]?[0-9][0-9.,]* ?((%%|mg|g|kg|kgs|grams?|lb|lbs|pounds?|oz|ounces?|t|tons?|mm|cm|m|km|in|inch|inches|ft|feet|mi|miles?|ml|cl|l|gal|ms|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|years?|kb|mb|gb|tb|w|kw|mw|gw|kwh|mwh|mph|km/h|kph|\xb0c|\xb0f|usd|eur|gbp|[\u20ac\xa3$])[.]?)? *$') THEN TRANSLATE(LOWER(v), '012345678', '999999999') ELSE REGEXP_REPLACE(REGEXP_REPLACE(TRANSLATE(LOWER(v), '012345678', '999999999'), '(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)', 'M', 'g'), '[^ -@[-`{-~\u20ac\xa3\xa5\xb0M]+', 'a', 'g') END END AS shape, SUM(n) AS n, SUM(day_first) AS day_first, SUM(month_first) AS month_first, SUM(no_such_day) AS no_such_day FROM (SELECT absent, CASE WHEN absent = 1 THEN v ELSE TRANSLATE(v, '012345678', '999999999') END AS v, SUM(n) AS n, SUM(CASE WHEN REGEXP_MATCHES(v, '^(1[3-9]|2[0-9]|3[01])[-/.](0?[1-9]|1[0-2])[-/.][0-9]{2,4}([^0-9]|$)') THEN n ELSE 0 END) AS day_first, SUM(CASE WHEN REGEXP_MATCHES(v, '^(0?[1-9]|1[0-2])[-/.](1[3-9]|2[0-9]|3[01])[-/.][0-9]{2,4}([^0-9]|$)') THEN n ELSE 0 END) AS month_first, SUM(CASE WHEN REGEXP_MATCHES(v, '^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))') THEN n ELSE 0 END) AS no_such_day FROM (SELECT v, n, CASE WHEN LENGTH(v) <= 36 AND (LOWER(REGEXP_REPLACE(v, '^[\\x{0020}\\x{0009}\\x{000D}\\x{000A}\\x{007B}\\x{007D}\\x{005B}\\x{005D}\\x{0028}\\x{0029}\\x{003C}\\x{003E}\\x{0022}\\x{0027}\\x{002A}\\x{0023}\\x{002E}\\x{003F}\\x{005F}\\x{002D}\\x{005C}\\x{002F}]+|[\\x{0020}\\x{0009}\\x{000D}\\x{000A}\\x{007B}\\x{007D}\\x{005B}\\x{005D}\\x{0028}\\x{0029}\\x{003C}\\x{003E}\\x{0022}\\x{0027}\\x{002A}\\x{0023}\\x{002E}\\x{003F}\\x{005F}\\x{002D}\\x{005C}\\x{002F}]+$', '', 'g')) IN ('', 'n/a', 'n.a', 'n/d', 'na', 'nan', 'nat', 'null', 'nul', 'undefined', 'missing', 'unknown', 'unk', 'unspecified', 'not available', 'unavailable', 'not specified', 'not provided', 'not known', 'not set', 'no data', 'no value', 'tbd', 'tba', 'tbc', 'todo', 'fixme', 'placeholder', 'xxxx', 'xxxxx', 'value!', 'ref!', 'div/0!', 'num!', 'object object', 'lorem ipsum', '0000-00-00', '0000-00-00 00:00:00', 'null!', 'system.dbnull', 'hive_default_partition', '00000000-0000-0000-0000-000000000000', 'ffffffff-ffff-ffff-ffff-ffffffffffff', 'none', 'nil', 'empty', 'blank', 'not applicable', 'xxx', 'dummy') OR v IN ('\\N', '\\\\N', '\\0')) THEN 1 ELSE 0 END AS absent FROM (SELECT %(text)s AS v, COUNT(*) AS n FROM %(source)s WHERE NOT (%(ref)s IS NULL) GROUP BY 1) AS _q) AS _q GROUP BY 1, 2) AS _q GROUP BY 1, 2) AS _q) AS _q WHERE place <= 60) AS _q",
      'bulk': 'SELECT 0 AS part, CAST(JSON_ARRAY(n, low, high) AS TEXT) AS summary FROM (SELECT n, CASE WHEN low >= 946684800.0e0 THEN FLOOR(low / 86400.0e0) * 86400.0e0 ELSE 0 END AS low, CASE WHEN high >= 946684800.0e0 THEN FLOOR(high / 86400.0e0) * 86400.0e0 ELSE 0 END AS high FROM (SELECT COUNT(*) AS n, MIN(CASE WHEN so_far > 0.019999999999999997e0 * total THEN v END) AS low, MAX(CASE WHEN total - so_far + n > 0.019999999999999997e0 * total THEN v END) AS high FROM (SELECT v, n, SUM(n) OVER (ORDER BY v NULLS FIRST) AS so_far, SUM(n) OVER () AS total FROM (SELECT %(value)s AS v, COUNT(*) AS n FROM %(source)s WHERE %(value)s > -1.7976931348623157e+308 AND %(value)s < 1.7976931348623157e+308 GROUP BY 1) AS _q) AS _q) AS _q) AS _q',
      'survey': 'WITH _text_counts AS MATERIALIZED (SELECT c, v, n, LENGTH(v) AS len, CASE WHEN n < 1 AND LENGTH(v) > 8 THEN 0 WHEN LENGTH(v) <= 36 AND (LOWER(TRIM(v, (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\'\'*#.?_-\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR v IN (\'\\N\', \'\\\\N\', \'\\0\')) THEN 1 ELSE 0 END AS absent FROM (SELECT c, v, COUNT(*) AS n FROM (SELECT UNNEST(RANGE(1)) AS c, UNNEST([%(text)s]) AS v FROM %(source)s) AS _q WHERE NOT v IS NULL GROUP BY c, v) AS _q), _text_columns AS MATERIALIZED (SELECT c, SUM(n) AS filled, COUNT(*) AS labels, SUM(n * len) AS characters, MAX(len) AS longest, MAX(n) AS top, CAST(CEIL(COUNT(*) / 987654000) AS BIGINT) AS stride, MAX(CASE WHEN n >= 5 THEN len ELSE 0 END) AS longest_shared, CASE WHEN COUNT(*) <= 1000 AND 2 * SUM(CASE WHEN (v LIKE \'19__-__\' OR v LIKE \'20__-__\' OR v LIKE \'19__-__-__%%\' OR v LIKE \'20__-__-__%%\' OR v LIKE \'__:__:__%%\') THEN n ELSE 0 END) <= SUM(n * (1 - absent)) AND SUM(CASE WHEN n < 5 THEN n * (1 - absent) ELSE 0 END) <= 0.45 * SUM(n * (1 - absent)) AND COUNT(CASE WHEN n < 5 THEN 1 END) <= 30 + 4 * COUNT(CASE WHEN n >= 5 THEN 1 END) AND (COUNT(CASE WHEN n >= 5 THEN 1 END) >= 3 OR SUM(CASE WHEN n < 5 THEN n * (1 - absent) ELSE 0 END) <= 0.1 * SUM(n * (1 - absent))) THEN 1 ELSE 0 END AS category FROM _text_counts GROUP BY c), _text_values AS MATERIALIZED (SELECT t.c, v, n, len, absent, category, longest, longest_shared, labels, top, filled, CASE WHEN n >= 25 OR absent = 1 THEN 1 ELSE stride END AS w FROM _text_counts AS t JOIN _text_columns AS s ON t.c = s.c WHERE stride = 1 OR n >= 25 OR absent = 1 OR (HASH(v) %% CAST(stride AS UBIGINT) = 0)), _text_labels AS MATERIALIZED (SELECT *, CASE WHEN FALSE OR (LOWER(v) IN (\'y\', \'n\', \'yes\', \'no\', \'true\', \'false\', \'0\', \'1\') OR SUBSTRING(v, 1, 10) IN (\'0001-01-01\', \'1753-01-01\', \'1800-01-01\', \'1899-12-30\', \'1899-12-31\', \'1900-01-01\', \'1901-01-01\', \'1904-01-01\', \'1969-12-31\', \'1970-01-01\', \'2099-12-31\', \'2999-12-31\', \'9999-01-01\', \'9999-12-31\')) THEN 0 WHEN is_private = 1 OR identifying = 1 THEN 1 WHEN FALSE THEN 0 ELSE given_name * full_name * (1 - thing) END AS withheld FROM (SELECT *, CASE WHEN FALSE THEN 0 WHEN FALSE OR 2 * plain_values < all_values THEN 1 WHEN FALSE THEN 0 WHEN 2 * sentences >= all_values OR 3 * given_names > plain_values OR id_numbers >= 10 OR id_numbers > 0 AND FALSE OR full_names >= GREATEST(2, 0.6 * plain_values) AND 3 * things <= full_names THEN 1 ELSE 0 END AS is_private FROM (SELECT *, COUNT(*) OVER (PARTITION BY c) AS all_values, SUM(1 - identifying) OVER (PARTITION BY c) AS plain_values, SUM(prose) OVER (PARTITION BY c) AS sentences, SUM(id_number) OVER (PARTITION BY c) AS id_numbers, SUM(given_name * (1 - thing)) OVER (PARTITION BY c) AS given_names, SUM(full_name) OVER (PARTITION BY c) AS full_names, SUM(full_name * thing) OVER (PARTITION BY c) AS things FROM (SELECT *, CASE WHEN REGEXP_MATCHES(LOWER(v), \'[^ @]@[^ @]+[.][a-z]|://[^ /]+@|://[^ /]*:[^ ]+@|(pass(wor)?d?|pwd?|secret|token|key|sig|signature|auth|credentials?)( ?=|" ?:)|(password|secret|token|authorization) ?:|bearer [^ ]{6}|^basic [^ ]+=$|-----begin |^[^0-9a-z]*[0-9]+,?[0-9]{3}[.][0-9]{1,2}( ?[^0-9 .]{1,3})?$|[+][0-9][0-9 ().-]{7}|[0-9]{9}|[0-9]{3}[) .-]+[0-9]{2,4}[ .-][0-9]{3}|^[(]?0[0-9]{1,4}[)]?[ /-][0-9]{3}[0-9 -]{3}|^[0-9]{3}-[0-9]{4}$|^([0-9]{2}[ .]){3}[0-9]|^[a-z]{2}[0-9]{2} ?[a-z0-9]{4} ?[0-9]{4} ?[0-9]{3}|^[a-z]{2}[0-9]{6}[a-d]$|(^|[^0-9.])([0-9]{1,3}[.]){3}[0-9]{1,3}([^0-9.]|$)|[0-9a-f]:[0-9a-f]*:[0-9a-f]*:[0-9a-f]*:|^[0-9a-f]{4}:[0-9a-f]*::?[0-9a-f]|[0-9][.][0-9]{4,}, ?-?[0-9]+[.][0-9]{4}|[0-9a-f]{20}|[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-|[0-9][a-z]+[0-9]+[a-z][a-z0-9]{8}|[a-z0-9]{32}|^((sk|pk|tok|gh[pos]|glpat|xox[a-z])[_-]|bearer |eyj|akia)[^ ]{12}|^[$][0-9a-z]+[$]|^[0-9]+[a-z]?,? .* (st|street|rd|road|ave|avenue|lane|ln|drive|dr|blvd|boulevard|way|court|ct|place|close|terrace)([ ,.]|$)|(stra[^ ]{1,2}e|str[.]|weg|gasse|platz|straat|laan|vej|veien|gata|gatan) [0-9]|^[0-9]+,? (rue|avenue|boulevard) |^(via|calle|avenida|rua) .* [0-9]+\') THEN 1 ELSE 0 END AS identifying, CASE WHEN REGEXP_MATCHES(v, \'^([^ ]+ ){8}|^([^ ]+ ){4,}[^ ]+[.!?]$\') THEN 1 ELSE 0 END AS prose, CASE WHEN REGEXP_MATCHES(LOWER(v), \'^([a-z]{1,5}[ _/#-]?([0-9]{1,4}[/-])?|[0-9])[0-9]{4,}-?[a-z0-9]{0,2}$\') THEN 1 ELSE 0 END AS id_number, CASE WHEN STRPOS(\' aaron abdul abigail adam adrian agnes ahmad ahmed aiko aisha akira alan albert alberto alejandro alex alexander alexandra ali alice alicia amanda amara amelia amina amir amit amy ana anders andre andrea andreas andrew angela anil anita ann anna anne anthony antonio arjun arthur ashley astrid barbara beatriz ben benjamin betty bjorn bob brandon brenda brian bruce bruno camille carl carla carlos carmen carol caroline catherine charles charlie chen chidi chloe chris christian christina christine christopher claire clara claudia cynthia dan daniel daniela dave david deborah deepak denise dennis diana diane diego dmitri donald donna dorothy douglas eduardo edward elena elizabeth ella ellen emeka emil emily emma eric erik erin ethan eva eve fatima felix fernando fiona francesca francesco francisco frank fred gabriel gary george giovanni giulia giuseppe grace greg gregory hana hannah hans harry hassan heather heidi helen henry hiroshi hugo ian ibrahim igor ines ingrid irene irina isaac isabel isabella ivan jack jacob james jane janet jason javier jean jeff jeffrey jennifer jeremy jessica jim joan joao joe johan john jonas jonathan jorge jose joseph joshua joyce juan judith judy julia julie justin karen karl kate katherine kathleen kelly kenji kenneth kevin kim kimberly klaus kofi kwame larry lars laura lauren leila lena leo liam linda lisa luca lucas lucia lucy luis luke manuel marco margaret maria marie mario mark marta martha martin mary mateo matthew maya megan mehmet mei melissa mia michael michelle miguel mike mohamed mohammed monica muhammad mustafa nadia nancy natalia natalie nathan ngozi nicholas nicolas nicole nina noah nora olga oliver olivia omar oscar pablo pamela paolo patricia patrick paul paula pedro peter philip pierre piotr priya rachel rafael rahul raj ravi raymond rebecca ricardo richard rita robert roberto roger ronald rosa ruth ryan sam samantha samuel sandra sanjay sara sarah scott sean sergei sharon simon sofia sophia sophie stefan stephanie stephen steve steven susan sven tariq teresa thomas tim timothy tom tomas tyler uma victor vikram vincent walter wei wendy william xavier yuki yusuf zainab zara zoe \', \' \' || REGEXP_REPLACE(LOWER(v), \'^ *(dr|mr|mrs|ms|prof)[.]? |^[^,]*, *|[ ._0-9-].*\', \'\', \'g\') || \' \') > 0 THEN 1 ELSE 0 END AS given_name, CASE WHEN REGEXP_MATCHES(v, \'^(([^ -@[-~][\'\'.]?|Ma?c)?[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+)(-[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+))?[.,]?|[^ -@[-~][.]) ((([^ -@[-~][\'\'.]?|Ma?c)?[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+)(-[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+))?[.]?|[^ -@[-~][.]?|van|von|der|den|de|da|di|del|la|bin|al) )*(([^ -@[-~][\'\'.]?|Ma?c)?[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+)(-[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+))?|[^ -@[-~][.])$\') THEN 1 ELSE 0 END AS full_name, CASE WHEN STRPOS(\' africa age air airline airlines airport airways america amount app applicant approver asia assignee attendee author avenue balance bank basic bay beach beneficiary blue borrower brand buyer campaign candidate cardholder carrier cash category center central centre channel city claimant class client cliente club co college column company confirmed contact corp count country county course credit currency cust customer dark data debit department direct district doctor domain donor driver drug east eastern email emp employee enabled energy europe event father feature file first flag food format fort free full gas gender general gift gmbh grade group guardian guest health heights high holder home hospital in inc insured island islands item job kin kind kunde lake language large las length level light limit llc locale location los low ltd manager medium member method metric mobile mode model month mother network new no non north northern not nurse office oil old on online org organisation organization other owner paciente pacific paid park part passenger patient payee payer people person physician place plan policyholder port postcode power premium price priority private product project provider province public pupil rate rating reason recipient red region rep reporter republic requester resident reviewer river road role saint sales salesperson san santa scheme school score search second segment self sender service sex shop size sku small social source south southern species spouse springs square st staff stage standard state station status store street student subscriber supervisor supplier support table teacher team tenant tier title total town type united university user usuario valid valley vendor verified version very voter warehouse web west western year zip \', \' \' || REGEXP_REPLACE(LOWER(v), \' .*\', \'\', \'g\') || \' \') > 0 OR STRPOS(\' africa age air airline airlines airport airways america amount app applicant approver asia assignee attendee author avenue balance bank basic bay beach beneficiary blue borrower brand buyer campaign candidate cardholder carrier cash category center central centre channel city claimant class client cliente club co college column company confirmed contact corp count country county course credit currency cust customer dark data debit department direct district doctor domain donor driver drug east eastern email emp employee enabled energy europe event father feature file first flag food format fort free full gas gender general gift gmbh grade group guardian guest health heights high holder home hospital in inc insured island islands item job kin kind kunde lake language large las length level light limit llc locale location los low ltd manager medium member method metric mobile mode model month mother network new no non north northern not nurse office oil old on online org organisation organization other owner paciente pacific paid park part passenger patient payee payer people person physician place plan policyholder port postcode power premium price priority private product project provider province public pupil rate rating reason recipient red region rep reporter republic requester resident reviewer river road role saint sales salesperson san santa scheme school score search second segment self sender service sex shop size sku small social source south southern species spouse springs square st staff stage standard state station status store street student subscriber supervisor supplier support table teacher team tenant tier title total town type united university user usuario valid valley vendor verified version very voter warehouse web west western year zip \', \' \' || REGEXP_REPLACE(LOWER(v), \'.* \', \'\', \'g\') || \' \') > 0 OR REGEXP_MATCHES(LOWER(v), \'(tion|sion|ment|ness|ity|ics|ogy|ware|ies|ive|ous|able|ical|[a-z]{4}(ing|ed))( |$)\') THEN 1 ELSE 0 END AS thing FROM (SELECT c, v, n, len, offered FROM (SELECT c, v, n, len, labels, top, CASE WHEN n >= %(common)s AND NOT ((v LIKE \'19__-__\' OR v LIKE \'20__-__\' OR v LIKE \'19__-__-__%%\' OR v LIKE \'20__-__-__%%\' OR v LIKE \'__:__:__%%\') AND (NOT (SUBSTRING(v, 1, 10) IN (\'0001-01-01\', \'1753-01-01\', \'1800-01-01\', \'1899-12-30\', \'1899-12-31\', \'1900-01-01\', \'1901-01-01\', \'1904-01-01\', \'1969-12-31\', \'1970-01-01\', \'2099-12-31\', \'2999-12-31\', \'9999-01-01\', \'9999-12-31\')) AND (n < top OR n < 0.9 * filled))) OR category = 1 AND (n >= 5 OR len <= longest_shared + 12 AND v NOT LIKE \'%%@%%\') THEN 1 ELSE 0 END AS offered FROM _text_values WHERE TRUE AND absent = 0 AND len <= 200 AND (category = 1 OR top >= %(common)s)) AS _q WHERE offered = 1 OR (HASH(v) %% CAST(CAST(CEIL(labels / 50.0e0) AS BIGINT) AS UBIGINT) = 0)) AS _q) AS _q) AS _q) AS _q) SELECT 0 AS part, CAST(JSON_ARRAY(c, filled, labels, characters, top, category) AS TEXT) AS summary FROM (SELECT c, filled, labels, characters, top, category FROM _text_columns) AS _q UNION ALL SELECT 1 AS part, CAST(JSON_ARRAY(c, v, n) AS TEXT) AS summary FROM (SELECT c, v, n FROM (SELECT c, v, n, absent FROM (SELECT c, v, n, absent FROM _text_values WHERE absent = 1 UNION ALL SELECT c, v, n, 0 AS absent FROM _text_labels WHERE offered = 1 AND withheld = 0) AS _q) AS _q WHERE absent = 1) AS _q UNION ALL SELECT 2 AS part, CAST(JSON_ARRAY(c, shape, n) AS TEXT) AS summary FROM (SELECT c, shape, n FROM (SELECT c, shape, n, ROW_NUMBER() OVER (PARTITION BY c ORDER BY n DESC, shape NULLS FIRST) AS place FROM (SELECT c, shape, SUM(n) AS n FROM (SELECT c, CASE WHEN NOT REGEXP_MATCHES(v, \'[0-9]\') THEN \'a\' WHEN LENGTH(v) > 48 THEN \'\u2026\' WHEN REGEXP_MATCHES(LOWER(v), \'^ *(([$\u20ac\xa3\xa5]|usd|eur|gbp) ?)?[-+]?[0-9][0-9.,]* ?((%%|mg|g|kg|kgs|grams?|lb|lbs|pounds?|oz|ounces?|t|tons?|mm|cm|m|km|in|inch|inches|ft|feet|mi|miles?|ml|cl|l|gal|ms|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|years?|kb|mb|gb|tb|w|kw|mw|gw|kwh|mwh|mph|km/h|kph|\xb0c|\xb0f|usd|eur|gbp|[\u20ac\xa3$])[.]?)? *$\') THEN TRANSLATE(LOWER(v), \'012345678\', \'999999999\') ELSE REGEXP_REPLACE(REGEXP_REPLACE(TRANSLATE(LOWER(v), \'012345678\', \'999999999\'), \'(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\', \'M\', \'g\'), \'[^ -@[-`{-~\u20ac\xa3\xa5\xb0M]+\', \'a\', \'g\') END AS shape, n * w AS n FROM _text_values WHERE absent = 0) AS _q GROUP BY c, shape) AS _q) AS _q WHERE place <= 60) AS _q UNION ALL SELECT 3 AS part, CAST(JSON_ARRAY(c, len, n, labels) AS TEXT) AS summary FROM (SELECT c, len, SUM(n * w) AS n, SUM(w) AS labels FROM _text_values WHERE len > longest - 12 AND absent = 0 GROUP BY c, len) AS _q UNION ALL SELECT 4 AS part, CAST(JSON_ARRAY(c, marks, n, labels) AS TEXT) AS summary FROM (SELECT c, CASE WHEN CASE WHEN digits THEN REGEXP_MATCHES(v, \'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$\') ELSE FALSE END THEN 1 ELSE 0 END + CASE WHEN CASE WHEN digits THEN REGEXP_MATCHES(v, \'^0[0-9]+$\') ELSE FALSE END THEN 2 ELSE 0 END + CASE WHEN CASE WHEN digits THEN REGEXP_MATCHES(v, \'^(1[3-9]|2[0-9]|3[01])[-/.](0?[1-9]|1[0-2])[-/.][0-9]{2,4}([^0-9]|$)\') ELSE FALSE END THEN 4 ELSE 0 END + CASE WHEN CASE WHEN digits THEN REGEXP_MATCHES(v, \'^(0?[1-9]|1[0-2])[-/.](1[3-9]|2[0-9]|3[01])[-/.][0-9]{2,4}([^0-9]|$)\') ELSE FALSE END THEN 8 ELSE 0 END + CASE WHEN CASE WHEN digits THEN REGEXP_MATCHES(v, \'^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))\') ELSE FALSE END THEN 16 ELSE 0 END + CASE WHEN CASE WHEN odd THEN REGEXP_MATCHES(v, \'[\\x{FFFD}\\x{0080}-\\x{009F}]|[\xc3\xc2\xd0\xd1][\\x{0080}-\\x{00BF}\u20ac\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\u017d\u02dc\u2122\u0161\u203a\u0153\u017e\u0178]|[a-z][\xc4\xc5][\\x{0080}-\\x{00BF}\u20ac\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\u017d\u02dc\u2122\u0161\u203a\u0153\u017e\u0178]|\xe2\u20ac|\xef\xbb\xbf|\xf0\u0178|[a-z][a-z][\xc0-\xd6\xd8-\xde][a-z]\') ELSE FALSE END THEN 32 ELSE 0 END + CASE WHEN CASE WHEN odd THEN REGEXP_MATCHES(v, \'&(amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|[a-zA-Z](acute|grave|uml|tilde|circ)|#[0-9]{2,5}|#x[0-9A-Fa-f]{2,4});|</[a-zA-Z][a-zA-Z0-9]{0,6}>|<(br|BR|p|hr) ?/?>\') ELSE FALSE END THEN 64 ELSE 0 END + CASE WHEN CASE WHEN odd THEN REGEXP_MATCHES(v, \'[\\x{0000}-\\x{0008}\\x{000B}\\x{000C}\\x{000E}-\\x{001F}\\x{007F}\\x{00AD}\\x{200B}\\x{2060}\\x{FEFF}]|^[\\x{00A0}\\x{200E}\\x{200F}]|[\\x{00A0}\\x{200E}\\x{200F}\\x{000D}]$\') ELSE FALSE END THEN 128 ELSE 0 END + CASE WHEN v LIKE \'_%% _%%\' THEN 256 ELSE 0 END + CASE WHEN v LIKE \'%%...\' OR v LIKE \'%%\u2026\' THEN 512 ELSE 0 END AS marks, SUM(n * w) AS n, SUM(w) AS labels FROM (SELECT c, v, n, w, REGEXP_MATCHES(v, \'^ *[-+.]?[0-9][^a-df-z]*$|^[0-9]+[-/.]\') AS digits, REGEXP_MATCHES(v, \'[^ -%%\'\'-;=-~]\') AS odd FROM _text_values WHERE absent = 0 LIMIT 9007199254740992) AS _q GROUP BY 1, 2) AS _q UNION ALL SELECT 5 AS part, CAST(JSON_ARRAY(n_any, n_signed, n_us_state, n_region) AS TEXT) AS summary FROM (SELECT COUNT(CASE WHEN REGEXP_MATCHES(v, \'^\') THEN 1 END) AS n_any, COUNT(CASE WHEN REGEXP_MATCHES(v, \'[+]\') THEN 1 END) AS n_signed, COUNT(CASE WHEN REGEXP_MATCHES(v, \'^(ak|al|ar|az|ca|co|ct|dc|de|fl|ga|hi|ia|id|il|in|ks|ky|la|ma|md|me|mi|mn|mo|ms|mt|nc|nd|ne|nh|nj|nm|nv|ny|oh|ok|or|pa|pr|ri|sc|sd|tn|tx|ut|va|vt|wa|wi|wv|wy)$\') THEN 1 END) AS n_us_state, COUNT(CASE WHEN REGEXP_MATCHES(v, \'^(af|anz|apac|as|asia|emea|eu|europe|latam|oc|sa)$\') THEN 1 END) AS n_region FROM (SELECT DISTINCT LOWER(v) AS v FROM (SELECT c, v, n, absent FROM (SELECT c, v, n, absent FROM _text_values WHERE absent = 1 UNION ALL SELECT c, v, n, 0 AS absent FROM _text_labels WHERE offered = 1 AND withheld = 0) AS _q) AS _q WHERE absent = 0) AS _q) AS _q',
      'repeats_0': 'SELECT 0 AS part, CAST(JSON_ARRAY(n) AS TEXT) AS summary FROM (SELECT COUNT(*) AS n FROM (SELECT %(ref)s >> 5 AS _k FROM %(source)s GROUP BY 1 HAVING SUM(CAST(1 AS BIGINT) << CAST(%(ref)s & 31 AS BIGINT)) <> BIT_OR(CAST(1 AS BIGINT) << CAST(%(ref)s & 31 AS BIGINT)) OR COUNT(*) - COUNT(%(ref)s) > 1) AS _q) AS _q',
      'repeats_1': 'SELECT 0 AS part, CAST(JSON_ARRAY(n) AS TEXT) AS summary FROM (SELECT COUNT(*) AS n FROM (SELECT _k AS _k FROM (SELECT _k = LAG(_k) OVER (ORDER BY _k NULLS FIRST) AS _k FROM (SELECT HASH(%(value)s) AS _k FROM %(source)s) AS _q) AS _q WHERE _k) AS _q) AS _q',
    },
  }) %}
{% endmacro %}

{% macro postgres__warehouse() %}
  {% do return({
    'rolls_back': true,
    'persists_docs': true,
    'max_rows': 5000000,
    'max_bytes': 0,
    'quoting': {
      'name': ['"', [['"', '""']]],
      'literal': ["'", [["'", "''"]]],
    },
    'lists': {
      'pack': ['CAST(TO_JSON(ARRAY[TO_JSON(', '), TO_JSON(', ')]) AS TEXT)'],
      'is_copy': ['ROW_NUMBER() OVER (PARTITION BY ', ', ', ' ORDER BY %(first)s) > 1'],
    },
    'types': {
      '': ['other', 'CAST(%(ref)s AS TEXT)', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'text': ['text', '%(ref)s', '%(ref)s', 'repeats'],
      'text collated': ['text', '(CAST(%(ref)s AS TEXT) COLLATE "default")', '(CAST(%(ref)s AS TEXT) COLLATE "default")', 'repeats'],
      'character varying': ['text', '%(ref)s', '%(ref)s', 'repeats'],
      'character varying collated': ['text', '(CAST(%(ref)s AS TEXT) COLLATE "default")', '(CAST(%(ref)s AS TEXT) COLLATE "default")', 'repeats'],
      'character': ['text', 'CAST(%(ref)s AS TEXT)', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'character collated': ['text', '(CAST(%(ref)s AS TEXT) COLLATE "default")', '(CAST(%(ref)s AS TEXT) COLLATE "default")', 'repeats'],
      'bpchar': ['text', 'CAST(%(ref)s AS TEXT)', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'bpchar collated': ['text', '(CAST(%(ref)s AS TEXT) COLLATE "default")', '(CAST(%(ref)s AS TEXT) COLLATE "default")', 'repeats'],
      'name': ['text', 'CAST(%(ref)s AS TEXT)', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'name collated': ['text', '(CAST(%(ref)s AS TEXT) COLLATE "default")', '(CAST(%(ref)s AS TEXT) COLLATE "default")', 'repeats'],
      'citext': ['text', 'CAST(%(ref)s AS TEXT)', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'citext collated': ['text', '(CAST(%(ref)s AS TEXT) COLLATE "default")', '(CAST(%(ref)s AS TEXT) COLLATE "default")', 'repeats'],
      'enum': ['text', 'CAST(%(ref)s AS TEXT)', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'enum collated': ['text', '(CAST(%(ref)s AS TEXT) COLLATE "default")', '(CAST(%(ref)s AS TEXT) COLLATE "default")', 'repeats'],
      'smallint': ['integer', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats_0'],
      'integer': ['integer', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats_0'],
      'bigint': ['integer', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats_0'],
      'numeric': ['decimal', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'money': ['decimal', 'CAST(%(ref)s AS DECIMAL)', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'real': ['float', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'double precision': ['float', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'json': ['json', 'CAST(%(ref)s AS TEXT)', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'jsonb': ['json', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'boolean': ['boolean', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'date': ['date', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'timestamp without time zone': ['timestamp', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'timestamp with time zone': ['instant', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'uuid': ['uuid', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'record': ['struct', 'CAST(%(ref)s AS TEXT)', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'bytea': ['other', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'interval': ['other', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'time without time zone': ['other', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'inet': ['other', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'cidr': ['other', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
      'oid': ['other', '%(ref)s', 'CAST(%(ref)s AS TEXT)', 'repeats'],
    },
    'sql': {
      'columns': "SET LOCAL jit = off; (\nWITH RECURSIVE typed AS (\n  SELECT attrelid, attnum, attname, attcollation, atttypid AS type FROM pg_attribute\n  WHERE attrelid = %(relation_text)s::regclass AND attnum > 0 AND NOT attisdropped\n  UNION ALL\n  SELECT attrelid, attnum, attname, attcollation, t.typbasetype\n  FROM typed JOIN pg_type t ON t.oid = type AND t.typtype = 'd')\nSELECT CASE WHEN getdatabaseencoding() <> 'SQL_ASCII' OR attname ~ $re$^([\\x01-\\x7F]|[\\xC2-\\xDF][\\x80-\\xBF]|[\\xE0-\\xEF][\\x80-\\xBF]{2}|[\\xF0-\\xF4][\\x80-\\xBF]{3})*$$re$ THEN attname::text ELSE encode(convert_to(attname, 'SQL_ASCII'), 'escape') END,\n  CASE WHEN t.typtype = 'e' THEN 'enum' WHEN t.typtype = 'c' THEN 'record'\n       WHEN t.typname = 'citext' THEN 'citext' ELSE format_type(t.oid, NULL) END,\n  coalesce(NOT o.collisdeterministic OR o.collname <> 'default' AND t.typname <> 'name', false),\n  t.typrelid, has_column_privilege(attrelid, attnum, 'SELECT')\nFROM typed JOIN pg_type t ON t.oid = type AND t.typtype <> 'd'\nLEFT JOIN pg_collation o ON o.oid = attcollation\nORDER BY attnum\n) UNION ALL \nSELECT NULL, 'text was not checked, because the database is not in UTF-8', NULL, NULL, NULL\nWHERE current_setting('server_encoding') <> 'UTF8'\n",
      'size': none,
      'staging_tables': none,
      'misformatted': "COUNT(CASE WHEN CASE WHEN %(text)s LIKE '%%,%%' THEN (%(text)s ~ '^ *[-+]?[.]?[0-9][0-9.,]*([eE][-+]?[0-9]+)? *$') WHEN %(text)s LIKE '_%%-%%__' AND LENGTH(%(text)s) <= 6 THEN (%(text)s ~ '^([0-9]{1,2}-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)|(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-[0-9]{2})$') END THEN 1 END)",
      'filled': 'COUNT(%(ref)s)',
      'placeholders': 'COUNT(CASE WHEN LENGTH(%(text)s) <= 36 AND (LOWER(BTRIM(%(text)s, (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\'\'*#.?_-\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR %(text)s IN (\'\\N\', \'\\\\N\', \'\\0\')) THEN 1 END)',
      'present': 'COUNT(CASE WHEN NOT (LENGTH(%(text)s) <= 36 AND (LOWER(BTRIM(%(text)s, (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\'\'*#.?_-\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR %(text)s IN (\'\\N\', \'\\\\N\', \'\\0\'))) THEN 1 END)',
      'date_like': "COUNT(CASE WHEN (LENGTH(%(text)s) < 24 OR %(text)s LIKE '%%:%%' OR %(text)s LIKE '%% %%') AND (%(text)s ~ '[0-9][-/.][0-9]{1,2}[-/.][0-9]|[0-9]:[0-9]{2}|^ *([0-9]{5}|[0-9]{8}|[0-9]{10}|[0-9]{13}) *$|[A-Za-z]{3}[-., ]+[0-9]{1,2}[a-z]{0,2}[-, ]+[0-9]{2}|[0-9][- ]?[A-Za-z]{3,9}[-, ]*[0-9]{2}') THEN 1 END)",
      'not_iso': "COUNT(CASE WHEN NOT (%(text)s ~ '^ *[0-9]{4}[-][0-9]{1,2}[-][0-9]{1,2} *$') OR (%(text)s ~ '^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))') THEN 1 END)",
      'epoch_like': 'COUNT(CASE WHEN %(value)s >= 946684800.0e0 THEN 1 END)',
      'screen': 'SELECT 0 AS part, %(packed)s AS summary FROM %(source)s',
      'filtered': '(SELECT * FROM %(source)s WHERE %(predicate)s) AS _rows',
      'first_rows': '(SELECT * FROM %(source)s LIMIT %(rows)s) AS _first',
      'first_values': '(SELECT %(ref)s FROM %(source)s WHERE NOT (LENGTH(%(text)s) <= 36 AND (LOWER(BTRIM(%(text)s, (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\'\'*#.?_-\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR %(text)s IN (\'\\N\', \'\\\\N\', \'\\0\'))) LIMIT %(rows)s) AS _first',
      'rows_at_fault': 'SELECT * FROM %(source)s WHERE %(predicate)s',
      'rows_at_fault_by_window': 'SELECT * FROM (SELECT *, %(predicate)s AS _at_fault FROM %(source)s) AS _q WHERE _at_fault',
      'matches': "(%(text)s ~ '%(pattern)s')",
      'rows': 'SELECT 0 AS part, CAST(TO_JSON(ARRAY[TO_JSON(n)]) AS TEXT) AS summary FROM (SELECT COUNT(*) AS n FROM %(source)s) AS _q',
      'rows_where': 'SELECT 0 AS part, CAST(TO_JSON(ARRAY[TO_JSON(n)]) AS TEXT) AS summary FROM (SELECT COUNT(*) AS n FROM %(source)s WHERE %(predicate)s) AS _q',
      'repeats': 'SELECT 0 AS part, CAST(TO_JSON(ARRAY[TO_JSON(n)]) AS TEXT) AS summary FROM (SELECT COUNT(*) - COUNT(DISTINCT HASH_RECORD_EXTENDED(ROW(%(values)s), 0)) AS n FROM %(source)s) AS _q',
      'surplus': 'SELECT 0 AS part, CAST(TO_JSON(ARRAY[TO_JSON(n)]) AS TEXT) AS summary FROM (SELECT COALESCE(SUM(_n - 1), 0) AS n FROM (SELECT COUNT(*) AS _n FROM %(source)s GROUP BY %(values)s) AS _q) AS _q',
      'shapes': 'SELECT 0 AS part, CAST(TO_JSON(ARRAY[TO_JSON(absent), TO_JSON(place), TO_JSON(shape), TO_JSON(n), TO_JSON(total), TO_JSON(day_first), TO_JSON(month_first), TO_JSON(no_such_day)]) AS TEXT) AS summary FROM (SELECT absent, place, shape, n, total, day_first, month_first, no_such_day FROM (SELECT absent, shape, n, day_first, month_first, no_such_day, SUM(n) OVER (PARTITION BY absent) AS total, ROW_NUMBER() OVER (PARTITION BY absent ORDER BY n DESC NULLS LAST, shape NULLS FIRST) AS place FROM (SELECT absent, CASE WHEN absent = 1 THEN v ELSE CASE WHEN NOT (v ~ \'[0-9]\') THEN \'a\' WHEN LENGTH(v) > 48 THEN \'\u2026\' WHEN (LOWER(v) ~ \'^ *(([$\u20ac\xa3\xa5]|usd|eur|gbp) ?)?[-+]?[0-9][0-9.,]* ?((%%|mg|g|kg|kgs|grams?|lb|lbs|pounds?|oz|ounces?|t|tons?|mm|cm|m|km|in|inch|inches|ft|feet|mi|miles?|ml|cl|l|gal|ms|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|years?|kb|mb|gb|tb|w|kw|mw|gw|kwh|mwh|mph|km/h|kph|\xb0c|\xb0f|usd|eur|gbp|[\u20ac\xa3$])[.]?)? *$\') THEN TRANSLATE(LOWER(v), \'012345678\', \'999999999\') ELSE REGEXP_REPLACE(REGEXP_REPLACE(TRANSLATE(LOWER(v), \'012345678\', \'999999999\'), \'(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\', \'M\', \'g\'), \'[^ -@[-`{-~\u20ac\xa3\xa5\xb0M]+\', \'a\', \'g\') END END AS shape, SUM(n) AS n, SUM(day_first) AS day_first, SUM(month_first) AS month_first, SUM(no_such_day) AS no_such_day FROM (SELECT absent, CASE WHEN absent = 1 THEN v ELSE TRANSLATE(v, \'012345678\', \'999999999\') END AS v, SUM(n) AS n, SUM(CASE WHEN (v ~ \'^(1[3-9]|2[0-9]|3[01])[-/.](0?[1-9]|1[0-2])[-/.][0-9]{2,4}([^0-9]|$)\') THEN n ELSE 0 END) AS day_first, SUM(CASE WHEN (v ~ \'^(0?[1-9]|1[0-2])[-/.](1[3-9]|2[0-9]|3[01])[-/.][0-9]{2,4}([^0-9]|$)\') THEN n ELSE 0 END) AS month_first, SUM(CASE WHEN (v ~ \'^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))\') THEN n ELSE 0 END) AS no_such_day FROM (SELECT v, n, CASE WHEN LENGTH(v) <= 36 AND (LOWER(BTRIM(v, (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\'\'*#.?_-\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR v IN (\'\\N\', \'\\\\N\', \'\\0\')) THEN 1 ELSE 0 END AS absent FROM (SELECT %(text)s AS v, COUNT(*) AS n FROM %(source)s WHERE NOT (%(ref)s IS NULL) GROUP BY 1) AS _q) AS _q GROUP BY 1, 2) AS _q GROUP BY 1, 2) AS _q) AS _q WHERE place <= 60) AS _q',
      'bulk': 'SELECT 0 AS part, CAST(TO_JSON(ARRAY[TO_JSON(n), TO_JSON(low), TO_JSON(high)]) AS TEXT) AS summary FROM (SELECT n, CASE WHEN low >= 946684800.0e0 THEN FLOOR(CAST(low AS DOUBLE PRECISION) / 86400.0e0) * 86400.0e0 ELSE 0 END AS low, CASE WHEN high >= 946684800.0e0 THEN FLOOR(CAST(high AS DOUBLE PRECISION) / 86400.0e0) * 86400.0e0 ELSE 0 END AS high FROM (SELECT COUNT(*) AS n, MIN(CASE WHEN so_far > 0.019999999999999997e0 * total THEN v END) AS low, MAX(CASE WHEN total - so_far + n > 0.019999999999999997e0 * total THEN v END) AS high FROM (SELECT v, n, SUM(n) OVER (ORDER BY v NULLS FIRST) AS so_far, SUM(n) OVER () AS total FROM (SELECT %(value)s AS v, COUNT(*) AS n FROM %(source)s WHERE %(value)s > -1.7976931348623157e+308 AND %(value)s < 1.7976931348623157e+308 GROUP BY 1) AS _q) AS _q) AS _q) AS _q',
      'survey': 'WITH _text_counts AS MATERIALIZED (SELECT c, v, n, LENGTH(v) AS len, CASE WHEN n < 1 AND LENGTH(v) > 8 THEN 0 WHEN LENGTH(v) <= 36 AND (LOWER(BTRIM(v, (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\'\'*#.?_-\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR v IN (\'\\N\', \'\\\\N\', \'\\0\')) THEN 1 ELSE 0 END AS absent FROM (SELECT c, v, COUNT(*) AS n FROM (SELECT GENERATE_SERIES(0, 0) AS c, UNNEST(ARRAY[%(text)s]) AS v FROM %(source)s) AS _q WHERE NOT v IS NULL GROUP BY c, v) AS _q), _text_columns AS MATERIALIZED (SELECT c, SUM(n) AS filled, COUNT(*) AS labels, SUM(n * len) AS characters, MAX(len) AS longest, MAX(n) AS top, CAST(CEIL(CAST(COUNT(*) AS DOUBLE PRECISION) / 987654000) AS BIGINT) AS stride, MAX(CASE WHEN n >= 5 THEN len ELSE 0 END) AS longest_shared, CASE WHEN COUNT(*) <= 1000 AND 2 * SUM(CASE WHEN (v LIKE \'19__-__\' OR v LIKE \'20__-__\' OR v LIKE \'19__-__-__%%\' OR v LIKE \'20__-__-__%%\' OR v LIKE \'__:__:__%%\') THEN n ELSE 0 END) <= SUM(n * (1 - absent)) AND SUM(CASE WHEN n < 5 THEN n * (1 - absent) ELSE 0 END) <= 0.45 * SUM(n * (1 - absent)) AND COUNT(CASE WHEN n < 5 THEN 1 END) <= 30 + 4 * COUNT(CASE WHEN n >= 5 THEN 1 END) AND (COUNT(CASE WHEN n >= 5 THEN 1 END) >= 3 OR SUM(CASE WHEN n < 5 THEN n * (1 - absent) ELSE 0 END) <= 0.1 * SUM(n * (1 - absent))) THEN 1 ELSE 0 END AS category FROM _text_counts GROUP BY c), _text_values AS MATERIALIZED (SELECT t.c, v, n, len, absent, category, longest, longest_shared, labels, top, filled, CASE WHEN n >= 25 OR absent = 1 THEN 1 ELSE stride END AS w FROM _text_counts AS t JOIN _text_columns AS s ON t.c = s.c WHERE stride = 1 OR n >= 25 OR absent = 1 OR (HASH_RECORD_EXTENDED(ROW(v), 0) %% stride = 0)), _text_labels AS MATERIALIZED (SELECT *, CASE WHEN FALSE OR (LOWER(v) IN (\'y\', \'n\', \'yes\', \'no\', \'true\', \'false\', \'0\', \'1\') OR SUBSTRING(v FROM 1 FOR 10) IN (\'0001-01-01\', \'1753-01-01\', \'1800-01-01\', \'1899-12-30\', \'1899-12-31\', \'1900-01-01\', \'1901-01-01\', \'1904-01-01\', \'1969-12-31\', \'1970-01-01\', \'2099-12-31\', \'2999-12-31\', \'9999-01-01\', \'9999-12-31\')) THEN 0 WHEN is_private = 1 OR identifying = 1 THEN 1 WHEN FALSE THEN 0 ELSE given_name * full_name * (1 - thing) END AS withheld FROM (SELECT *, CASE WHEN FALSE THEN 0 WHEN FALSE OR 2 * plain_values < all_values THEN 1 WHEN FALSE THEN 0 WHEN 2 * sentences >= all_values OR 3 * given_names > plain_values OR id_numbers >= 10 OR id_numbers > 0 AND FALSE OR full_names >= GREATEST(2, 0.6 * plain_values) AND 3 * things <= full_names THEN 1 ELSE 0 END AS is_private FROM (SELECT *, COUNT(*) OVER (PARTITION BY c) AS all_values, SUM(1 - identifying) OVER (PARTITION BY c) AS plain_values, SUM(prose) OVER (PARTITION BY c) AS sentences, SUM(id_number) OVER (PARTITION BY c) AS id_numbers, SUM(given_name * (1 - thing)) OVER (PARTITION BY c) AS given_names, SUM(full_name) OVER (PARTITION BY c) AS full_names, SUM(full_name * thing) OVER (PARTITION BY c) AS things FROM (SELECT *, CASE WHEN (LOWER(v) ~ \'[^ @]@[^ @]+[.][a-z]|://[^ /]+@|://[^ /]*:[^ ]+@|(pass(wor)?d?|pwd?|secret|token|key|sig|signature|auth|credentials?)( ?=|" ?:)|(password|secret|token|authorization) ?:|bearer [^ ]{6}|^basic [^ ]+=$|-----begin |^[^0-9a-z]*[0-9]+,?[0-9]{3}[.][0-9]{1,2}( ?[^0-9 .]{1,3})?$|[+][0-9][0-9 ().-]{7}|[0-9]{9}|[0-9]{3}[) .-]+[0-9]{2,4}[ .-][0-9]{3}|^[(]?0[0-9]{1,4}[)]?[ /-][0-9]{3}[0-9 -]{3}|^[0-9]{3}-[0-9]{4}$|^([0-9]{2}[ .]){3}[0-9]|^[a-z]{2}[0-9]{2} ?[a-z0-9]{4} ?[0-9]{4} ?[0-9]{3}|^[a-z]{2}[0-9]{6}[a-d]$|(^|[^0-9.])([0-9]{1,3}[.]){3}[0-9]{1,3}([^0-9.]|$)|[0-9a-f]:[0-9a-f]*:[0-9a-f]*:[0-9a-f]*:|^[0-9a-f]{4}:[0-9a-f]*::?[0-9a-f]|[0-9][.][0-9]{4,}, ?-?[0-9]+[.][0-9]{4}|[0-9a-f]{20}|[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-|[0-9][a-z]+[0-9]+[a-z][a-z0-9]{8}|[a-z0-9]{32}|^((sk|pk|tok|gh[pos]|glpat|xox[a-z])[_-]|bearer |eyj|akia)[^ ]{12}|^[$][0-9a-z]+[$]|^[0-9]+[a-z]?,? .* (st|street|rd|road|ave|avenue|lane|ln|drive|dr|blvd|boulevard|way|court|ct|place|close|terrace)([ ,.]|$)|(stra[^ ]{1,2}e|str[.]|weg|gasse|platz|straat|laan|vej|veien|gata|gatan) [0-9]|^[0-9]+,? (rue|avenue|boulevard) |^(via|calle|avenida|rua) .* [0-9]+\') THEN 1 ELSE 0 END AS identifying, CASE WHEN (v ~ \'^([^ ]+ ){8}|^([^ ]+ ){4,}[^ ]+[.!?]$\') THEN 1 ELSE 0 END AS prose, CASE WHEN (LOWER(v) ~ \'^([a-z]{1,5}[ _/#-]?([0-9]{1,4}[/-])?|[0-9])[0-9]{4,}-?[a-z0-9]{0,2}$\') THEN 1 ELSE 0 END AS id_number, CASE WHEN POSITION(\' \' || REGEXP_REPLACE(LOWER(v), \'^ *(dr|mr|mrs|ms|prof)[.]? |^[^,]*, *|[ ._0-9-].*\', \'\', \'g\') || \' \' IN \' aaron abdul abigail adam adrian agnes ahmad ahmed aiko aisha akira alan albert alberto alejandro alex alexander alexandra ali alice alicia amanda amara amelia amina amir amit amy ana anders andre andrea andreas andrew angela anil anita ann anna anne anthony antonio arjun arthur ashley astrid barbara beatriz ben benjamin betty bjorn bob brandon brenda brian bruce bruno camille carl carla carlos carmen carol caroline catherine charles charlie chen chidi chloe chris christian christina christine christopher claire clara claudia cynthia dan daniel daniela dave david deborah deepak denise dennis diana diane diego dmitri donald donna dorothy douglas eduardo edward elena elizabeth ella ellen emeka emil emily emma eric erik erin ethan eva eve fatima felix fernando fiona francesca francesco francisco frank fred gabriel gary george giovanni giulia giuseppe grace greg gregory hana hannah hans harry hassan heather heidi helen henry hiroshi hugo ian ibrahim igor ines ingrid irene irina isaac isabel isabella ivan jack jacob james jane janet jason javier jean jeff jeffrey jennifer jeremy jessica jim joan joao joe johan john jonas jonathan jorge jose joseph joshua joyce juan judith judy julia julie justin karen karl kate katherine kathleen kelly kenji kenneth kevin kim kimberly klaus kofi kwame larry lars laura lauren leila lena leo liam linda lisa luca lucas lucia lucy luis luke manuel marco margaret maria marie mario mark marta martha martin mary mateo matthew maya megan mehmet mei melissa mia michael michelle miguel mike mohamed mohammed monica muhammad mustafa nadia nancy natalia natalie nathan ngozi nicholas nicolas nicole nina noah nora olga oliver olivia omar oscar pablo pamela paolo patricia patrick paul paula pedro peter philip pierre piotr priya rachel rafael rahul raj ravi raymond rebecca ricardo richard rita robert roberto roger ronald rosa ruth ryan sam samantha samuel sandra sanjay sara sarah scott sean sergei sharon simon sofia sophia sophie stefan stephanie stephen steve steven susan sven tariq teresa thomas tim timothy tom tomas tyler uma victor vikram vincent walter wei wendy william xavier yuki yusuf zainab zara zoe \') > 0 THEN 1 ELSE 0 END AS given_name, CASE WHEN (v ~ \'^(([^ -@[-~][\'\'.]?|Ma?c)?[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+)(-[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+))?[.,]?|[^ -@[-~][.]) ((([^ -@[-~][\'\'.]?|Ma?c)?[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+)(-[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+))?[.]?|[^ -@[-~][.]?|van|von|der|den|de|da|di|del|la|bin|al) )*(([^ -@[-~][\'\'.]?|Ma?c)?[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+)(-[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+))?|[^ -@[-~][.])$\') THEN 1 ELSE 0 END AS full_name, CASE WHEN POSITION(\' \' || REGEXP_REPLACE(LOWER(v), \' .*\', \'\', \'g\') || \' \' IN \' africa age air airline airlines airport airways america amount app applicant approver asia assignee attendee author avenue balance bank basic bay beach beneficiary blue borrower brand buyer campaign candidate cardholder carrier cash category center central centre channel city claimant class client cliente club co college column company confirmed contact corp count country county course credit currency cust customer dark data debit department direct district doctor domain donor driver drug east eastern email emp employee enabled energy europe event father feature file first flag food format fort free full gas gender general gift gmbh grade group guardian guest health heights high holder home hospital in inc insured island islands item job kin kind kunde lake language large las length level light limit llc locale location los low ltd manager medium member method metric mobile mode model month mother network new no non north northern not nurse office oil old on online org organisation organization other owner paciente pacific paid park part passenger patient payee payer people person physician place plan policyholder port postcode power premium price priority private product project provider province public pupil rate rating reason recipient red region rep reporter republic requester resident reviewer river road role saint sales salesperson san santa scheme school score search second segment self sender service sex shop size sku small social source south southern species spouse springs square st staff stage standard state station status store street student subscriber supervisor supplier support table teacher team tenant tier title total town type united university user usuario valid valley vendor verified version very voter warehouse web west western year zip \') > 0 OR POSITION(\' \' || REGEXP_REPLACE(LOWER(v), \'.* \', \'\', \'g\') || \' \' IN \' africa age air airline airlines airport airways america amount app applicant approver asia assignee attendee author avenue balance bank basic bay beach beneficiary blue borrower brand buyer campaign candidate cardholder carrier cash category center central centre channel city claimant class client cliente club co college column company confirmed contact corp count country county course credit currency cust customer dark data debit department direct district doctor domain donor driver drug east eastern email emp employee enabled energy europe event father feature file first flag food format fort free full gas gender general gift gmbh grade group guardian guest health heights high holder home hospital in inc insured island islands item job kin kind kunde lake language large las length level light limit llc locale location los low ltd manager medium member method metric mobile mode model month mother network new no non north northern not nurse office oil old on online org organisation organization other owner paciente pacific paid park part passenger patient payee payer people person physician place plan policyholder port postcode power premium price priority private product project provider province public pupil rate rating reason recipient red region rep reporter republic requester resident reviewer river road role saint sales salesperson san santa scheme school score search second segment self sender service sex shop size sku small social source south southern species spouse springs square st staff stage standard state station status store street student subscriber supervisor supplier support table teacher team tenant tier title total town type united university user usuario valid valley vendor verified version very voter warehouse web west western year zip \') > 0 OR (LOWER(v) ~ \'(tion|sion|ment|ness|ity|ics|ogy|ware|ies|ive|ous|able|ical|[a-z]{4}(ing|ed))( |$)\') THEN 1 ELSE 0 END AS thing FROM (SELECT c, v, n, len, offered FROM (SELECT c, v, n, len, labels, top, CASE WHEN n >= %(common)s AND NOT ((v LIKE \'19__-__\' OR v LIKE \'20__-__\' OR v LIKE \'19__-__-__%%\' OR v LIKE \'20__-__-__%%\' OR v LIKE \'__:__:__%%\') AND (NOT (SUBSTRING(v FROM 1 FOR 10) IN (\'0001-01-01\', \'1753-01-01\', \'1800-01-01\', \'1899-12-30\', \'1899-12-31\', \'1900-01-01\', \'1901-01-01\', \'1904-01-01\', \'1969-12-31\', \'1970-01-01\', \'2099-12-31\', \'2999-12-31\', \'9999-01-01\', \'9999-12-31\')) AND (n < top OR n < 0.9 * filled))) OR category = 1 AND (n >= 5 OR len <= longest_shared + 12 AND v NOT LIKE \'%%@%%\') THEN 1 ELSE 0 END AS offered FROM _text_values WHERE TRUE AND absent = 0 AND len <= 200 AND (category = 1 OR top >= %(common)s)) AS _q WHERE offered = 1 OR (HASH_RECORD_EXTENDED(ROW(v), 0) %% CAST(CEIL(CAST(labels AS DOUBLE PRECISION) / 50.0e0) AS BIGINT) = 0)) AS _q) AS _q) AS _q) AS _q) SELECT 0 AS part, CAST(TO_JSON(ARRAY[TO_JSON(c), TO_JSON(filled), TO_JSON(labels), TO_JSON(characters), TO_JSON(top), TO_JSON(category)]) AS TEXT) AS summary FROM (SELECT c, filled, labels, characters, top, category FROM _text_columns) AS _q UNION ALL SELECT 1 AS part, CAST(TO_JSON(ARRAY[TO_JSON(c), TO_JSON(v), TO_JSON(n)]) AS TEXT) AS summary FROM (SELECT c, v, n FROM (SELECT c, v, n, absent FROM (SELECT c, v, n, absent FROM _text_values WHERE absent = 1 UNION ALL SELECT c, v, n, 0 AS absent FROM _text_labels WHERE offered = 1 AND withheld = 0) AS _q) AS _q WHERE absent = 1) AS _q UNION ALL SELECT 2 AS part, CAST(TO_JSON(ARRAY[TO_JSON(c), TO_JSON(shape), TO_JSON(n)]) AS TEXT) AS summary FROM (SELECT c, shape, n FROM (SELECT c, shape, n, ROW_NUMBER() OVER (PARTITION BY c ORDER BY n DESC NULLS LAST, shape NULLS FIRST) AS place FROM (SELECT c, shape, SUM(n) AS n FROM (SELECT c, CASE WHEN NOT (v ~ \'[0-9]\') THEN \'a\' WHEN LENGTH(v) > 48 THEN \'\u2026\' WHEN (LOWER(v) ~ \'^ *(([$\u20ac\xa3\xa5]|usd|eur|gbp) ?)?[-+]?[0-9][0-9.,]* ?((%%|mg|g|kg|kgs|grams?|lb|lbs|pounds?|oz|ounces?|t|tons?|mm|cm|m|km|in|inch|inches|ft|feet|mi|miles?|ml|cl|l|gal|ms|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|years?|kb|mb|gb|tb|w|kw|mw|gw|kwh|mwh|mph|km/h|kph|\xb0c|\xb0f|usd|eur|gbp|[\u20ac\xa3$])[.]?)? *$\') THEN TRANSLATE(LOWER(v), \'012345678\', \'999999999\') ELSE REGEXP_REPLACE(REGEXP_REPLACE(TRANSLATE(LOWER(v), \'012345678\', \'999999999\'), \'(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\', \'M\', \'g\'), \'[^ -@[-`{-~\u20ac\xa3\xa5\xb0M]+\', \'a\', \'g\') END AS shape, n * w AS n FROM _text_values WHERE absent = 0) AS _q GROUP BY c, shape) AS _q) AS _q WHERE place <= 60) AS _q UNION ALL SELECT 3 AS part, CAST(TO_JSON(ARRAY[TO_JSON(c), TO_JSON(len), TO_JSON(n), TO_JSON(labels)]) AS TEXT) AS summary FROM (SELECT c, len, SUM(n * w) AS n, SUM(w) AS labels FROM _text_values WHERE len > longest - 12 AND absent = 0 GROUP BY c, len) AS _q UNION ALL SELECT 4 AS part, CAST(TO_JSON(ARRAY[TO_JSON(c), TO_JSON(marks), TO_JSON(n), TO_JSON(labels)]) AS TEXT) AS summary FROM (SELECT c, CASE WHEN CASE WHEN digits THEN (v ~ \'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$\') ELSE FALSE END THEN 1 ELSE 0 END + CASE WHEN CASE WHEN digits THEN (v ~ \'^0[0-9]+$\') ELSE FALSE END THEN 2 ELSE 0 END + CASE WHEN CASE WHEN digits THEN (v ~ \'^(1[3-9]|2[0-9]|3[01])[-/.](0?[1-9]|1[0-2])[-/.][0-9]{2,4}([^0-9]|$)\') ELSE FALSE END THEN 4 ELSE 0 END + CASE WHEN CASE WHEN digits THEN (v ~ \'^(0?[1-9]|1[0-2])[-/.](1[3-9]|2[0-9]|3[01])[-/.][0-9]{2,4}([^0-9]|$)\') ELSE FALSE END THEN 8 ELSE 0 END + CASE WHEN CASE WHEN digits THEN (v ~ \'^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))\') ELSE FALSE END THEN 16 ELSE 0 END + CASE WHEN CASE WHEN odd THEN (v ~ \'[\\uFFFD\\u0080-\\u009F]|[\xc3\xc2\xd0\xd1][\\u0080-\\u00BF\u20ac\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\u017d\u02dc\u2122\u0161\u203a\u0153\u017e\u0178]|[a-z][\xc4\xc5][\\u0080-\\u00BF\u20ac\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\u017d\u02dc\u2122\u0161\u203a\u0153\u017e\u0178]|\xe2\u20ac|\xef\xbb\xbf|\xf0\u0178|[a-z][a-z][\xc0-\xd6\xd8-\xde][a-z]\') ELSE FALSE END THEN 32 ELSE 0 END + CASE WHEN CASE WHEN odd THEN (v ~ \'&(amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|[a-zA-Z](acute|grave|uml|tilde|circ)|#[0-9]{2,5}|#x[0-9A-Fa-f]{2,4});|</[a-zA-Z][a-zA-Z0-9]{0,6}>|<(br|BR|p|hr) ?/?>\') ELSE FALSE END THEN 64 ELSE 0 END + CASE WHEN CASE WHEN odd THEN (v ~ \'[\\u0000-\\u0008\\u000B\\u000C\\u000E-\\u001F\\u007F\\u00AD\\u200B\\u2060\\uFEFF]|^[\\u00A0\\u200E\\u200F]|[\\u00A0\\u200E\\u200F\\u000D]$\') ELSE FALSE END THEN 128 ELSE 0 END + CASE WHEN v LIKE \'_%% _%%\' THEN 256 ELSE 0 END + CASE WHEN v LIKE \'%%...\' OR v LIKE \'%%\u2026\' THEN 512 ELSE 0 END AS marks, SUM(n * w) AS n, SUM(w) AS labels FROM (SELECT c, v, n, w, (v ~ \'^ *[-+.]?[0-9][^a-df-z]*$|^[0-9]+[-/.]\') AS digits, (v ~ \'[^ -%%\'\'-;=-~]\') AS odd FROM _text_values WHERE absent = 0 LIMIT 9007199254740992) AS _q GROUP BY 1, 2) AS _q UNION ALL SELECT 5 AS part, CAST(TO_JSON(ARRAY[TO_JSON(n_any), TO_JSON(n_signed), TO_JSON(n_us_state), TO_JSON(n_region)]) AS TEXT) AS summary FROM (SELECT COUNT(CASE WHEN (v ~ \'^\') THEN 1 END) AS n_any, COUNT(CASE WHEN (v ~ \'[+]\') THEN 1 END) AS n_signed, COUNT(CASE WHEN (v ~ \'^(ak|al|ar|az|ca|co|ct|dc|de|fl|ga|hi|ia|id|il|in|ks|ky|la|ma|md|me|mi|mn|mo|ms|mt|nc|nd|ne|nh|nj|nm|nv|ny|oh|ok|or|pa|pr|ri|sc|sd|tn|tx|ut|va|vt|wa|wi|wv|wy)$\') THEN 1 END) AS n_us_state, COUNT(CASE WHEN (v ~ \'^(af|anz|apac|as|asia|emea|eu|europe|latam|oc|sa)$\') THEN 1 END) AS n_region FROM (SELECT DISTINCT LOWER(v) AS v FROM (SELECT c, v, n, absent FROM (SELECT c, v, n, absent FROM _text_values WHERE absent = 1 UNION ALL SELECT c, v, n, 0 AS absent FROM _text_labels WHERE offered = 1 AND withheld = 0) AS _q) AS _q WHERE absent = 0) AS _q) AS _q',
      'repeats_0': 'SELECT 0 AS part, CAST(TO_JSON(ARRAY[TO_JSON(n)]) AS TEXT) AS summary FROM (SELECT COUNT(*) AS n FROM (SELECT CAST(%(ref)s AS BIGINT) >> 4 AS _k FROM %(source)s GROUP BY 1 HAVING SUM(1 << CAST(%(ref)s & 15 AS INT)) <> BIT_OR(1 << CAST(%(ref)s & 15 AS INT)) OR COUNT(*) - COUNT(%(ref)s) > 1) AS _q) AS _q',
    },
  }) %}
{% endmacro %}

{% macro snowflake__warehouse() %}
  {% do return({
    'rolls_back': false,
    'persists_docs': false,
    'max_rows': 100000000,
    'max_bytes': 0,
    'quoting': {
      'name': ['"', [['"', '""']]],
      'literal': ["'", [['\\', '\\\\'], ["'", "\\'"], ['\n', '\\n'], ['\r', '\\r'], ['\t', '\\t']]],
    },
    'lists': {
      'pack': ['CAST(TO_JSON(ARRAY_CONSTRUCT(COALESCE(TO_VARIANT(', "), PARSE_JSON('null')), COALESCE(TO_VARIANT(", "), PARSE_JSON('null')))) AS VARCHAR)"],
      'is_copy': ['ROW_NUMBER() OVER (PARTITION BY ', ', ', ' ORDER BY %(first)s) > 1'],
    },
    'types': {
      '': ['other', '%(ref)s', 'CAST(%(ref)s AS VARCHAR)', 'repeats'],
      'number': ['decimal', '%(ref)s', 'CAST(%(ref)s AS VARCHAR)', 'repeats'],
      'decfloat': ['decimal', '%(ref)s', 'CAST(%(ref)s AS VARCHAR)', 'repeats'],
      'timestamp_ltz': ['instant', '%(ref)s', 'CAST(%(ref)s AS VARCHAR)', 'repeats'],
      'timestamp_tz': ['instant', '%(ref)s', 'CAST(%(ref)s AS VARCHAR)', 'repeats'],
      'variant': ['json', 'TO_JSON(CAST(%(ref)s AS VARIANT))', 'CAST(TO_JSON(CAST(%(ref)s AS VARIANT)) AS VARCHAR)', 'repeats'],
      'object': ['json', 'TO_JSON(CAST(%(ref)s AS VARIANT))', 'CAST(TO_JSON(CAST(%(ref)s AS VARIANT)) AS VARCHAR)', 'repeats'],
      'map': ['json', 'TO_JSON(CAST(%(ref)s AS VARIANT))', 'CAST(TO_JSON(CAST(%(ref)s AS VARIANT)) AS VARCHAR)', 'repeats'],
      'varchar': ['text', '%(ref)s', '%(ref)s', 'repeats'],
      'varchar collated': ['text', "COLLATE(%(ref)s, '')", "COLLATE(%(ref)s, '')", 'repeats'],
      'float': ['float', '%(ref)s', 'CAST(%(ref)s AS VARCHAR)', 'repeats'],
      'boolean': ['boolean', '%(ref)s', 'CAST(%(ref)s AS VARCHAR)', 'repeats'],
      'date': ['date', '%(ref)s', 'CAST(%(ref)s AS VARCHAR)', 'repeats'],
      'timestamp_ntz': ['timestamp', '%(ref)s', 'CAST(%(ref)s AS VARCHAR)', 'repeats'],
      'uuid': ['uuid', '%(ref)s', 'CAST(%(ref)s AS VARCHAR)', 'repeats'],
      'array': ['other', 'TO_JSON(CAST(%(ref)s AS VARIANT))', 'CAST(TO_JSON(CAST(%(ref)s AS VARIANT)) AS VARCHAR)', 'repeats'],
      'geography': ['other', 'ST_ASWKT(%(ref)s)', 'CAST(ST_ASWKT(%(ref)s) AS VARCHAR)', 'repeats'],
      'geometry': ['other', 'ST_ASWKT(%(ref)s)', 'CAST(ST_ASWKT(%(ref)s) AS VARCHAR)', 'repeats'],
      'vector': ['other', 'TO_JSON(CAST(%(ref)s AS ARRAY))', 'CAST(TO_JSON(CAST(%(ref)s AS ARRAY)) AS VARCHAR)', 'repeats'],
    },
    'sql': {
      'columns': 'DESCRIBE TABLE %(relation)s',
      'size': none,
      'staging_tables': none,
      'misformatted': "COUNT(CASE WHEN CASE WHEN %(text)s LIKE '%%,%%' THEN REGEXP_LIKE(%(text)s, '.*(^ *[-+]?[.]?[0-9][0-9.,]*([eE][-+]?[0-9]+)? *$).*', 's') WHEN %(text)s LIKE '_%%-%%__' AND LENGTH(%(text)s) <= 6 THEN REGEXP_LIKE(%(text)s, '.*(^([0-9]{1,2}-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)|(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-[0-9]{2})$).*', 's') END THEN 1 END)",
      'filled': 'COUNT(%(ref)s)',
      'placeholders': 'COUNT(CASE WHEN LENGTH(%(text)s) <= 36 AND (LOWER(TRIM(CAST(%(text)s AS VARCHAR), (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\\\'*#.?_-\\\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR %(text)s IN (\'\\\\N\', \'\\\\\\\\N\', \'\\\\0\')) THEN 1 END)',
      'present': 'COUNT(CASE WHEN NOT (LENGTH(%(text)s) <= 36 AND (LOWER(TRIM(CAST(%(text)s AS VARCHAR), (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\\\'*#.?_-\\\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR %(text)s IN (\'\\\\N\', \'\\\\\\\\N\', \'\\\\0\'))) THEN 1 END)',
      'date_like': "COUNT(CASE WHEN (LENGTH(%(text)s) < 24 OR %(text)s LIKE '%%:%%' OR %(text)s LIKE '%% %%') AND REGEXP_LIKE(%(text)s, '.*([0-9][-/.][0-9]{1,2}[-/.][0-9]|[0-9]:[0-9]{2}|^ *([0-9]{5}|[0-9]{8}|[0-9]{10}|[0-9]{13}) *$|[A-Za-z]{3}[-., ]+[0-9]{1,2}[a-z]{0,2}[-, ]+[0-9]{2}|[0-9][- ]?[A-Za-z]{3,9}[-, ]*[0-9]{2}).*', 's') THEN 1 END)",
      'not_iso': "COUNT(CASE WHEN NOT REGEXP_LIKE(%(text)s, '.*(^ *[0-9]{4}[-][0-9]{1,2}[-][0-9]{1,2} *$).*', 's') OR REGEXP_LIKE(%(text)s, '.*(^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))).*', 's') THEN 1 END)",
      'epoch_like': 'COUNT(CASE WHEN %(value)s >= 946684800.0e0 THEN 1 END)',
      'screen': 'SELECT 0 AS part, %(packed)s AS summary FROM %(source)s',
      'filtered': '(SELECT * FROM %(source)s WHERE %(predicate)s) AS _rows',
      'first_rows': '(SELECT * FROM %(source)s LIMIT %(rows)s) AS _first',
      'first_values': '(SELECT %(ref)s FROM %(source)s WHERE NOT (LENGTH(%(text)s) <= 36 AND (LOWER(TRIM(CAST(%(text)s AS VARCHAR), (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\\\'*#.?_-\\\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR %(text)s IN (\'\\\\N\', \'\\\\\\\\N\', \'\\\\0\'))) LIMIT %(rows)s) AS _first',
      'rows_at_fault': 'SELECT * FROM %(source)s WHERE %(predicate)s',
      'rows_at_fault_by_window': 'SELECT * FROM (SELECT *, %(predicate)s AS _at_fault FROM %(source)s) AS _q WHERE _at_fault',
      'matches': "REGEXP_LIKE(%(text)s, '.*(%(pattern)s).*', 's')",
      'rows': "SELECT 0 AS part, CAST(TO_JSON(ARRAY_CONSTRUCT(COALESCE(TO_VARIANT(n), PARSE_JSON('null')))) AS VARCHAR) AS summary FROM (SELECT COUNT(*) AS n FROM %(source)s) AS _q",
      'rows_where': "SELECT 0 AS part, CAST(TO_JSON(ARRAY_CONSTRUCT(COALESCE(TO_VARIANT(n), PARSE_JSON('null')))) AS VARCHAR) AS summary FROM (SELECT COUNT(*) AS n FROM %(source)s WHERE %(predicate)s) AS _q",
      'repeats': "SELECT 0 AS part, CAST(TO_JSON(ARRAY_CONSTRUCT(COALESCE(TO_VARIANT(n), PARSE_JSON('null')))) AS VARCHAR) AS summary FROM (SELECT COUNT(*) - COUNT(DISTINCT HASH(%(values)s)) AS n FROM %(source)s) AS _q",
      'surplus': "SELECT 0 AS part, CAST(TO_JSON(ARRAY_CONSTRUCT(COALESCE(TO_VARIANT(n), PARSE_JSON('null')))) AS VARCHAR) AS summary FROM (SELECT COALESCE(SUM(_n - 1), 0) AS n FROM (SELECT COUNT(*) AS _n FROM %(source)s GROUP BY %(values)s) AS _q) AS _q",
      'shapes': 'SELECT 0 AS part, CAST(TO_JSON(ARRAY_CONSTRUCT(COALESCE(TO_VARIANT(absent), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(place), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(shape), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(n), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(total), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(day_first), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(month_first), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(no_such_day), PARSE_JSON(\'null\')))) AS VARCHAR) AS summary FROM (SELECT absent, place, shape, n, total, day_first, month_first, no_such_day FROM (SELECT absent, shape, n, day_first, month_first, no_such_day, SUM(n) OVER (PARTITION BY absent) AS total, ROW_NUMBER() OVER (PARTITION BY absent ORDER BY n DESC NULLS LAST, shape NULLS FIRST) AS place FROM (SELECT absent, CASE WHEN absent = 1 THEN v ELSE CASE WHEN NOT REGEXP_LIKE(v, \'.*([0-9]).*\', \'s\') THEN \'a\' WHEN LENGTH(v) > 48 THEN \'\u2026\' WHEN REGEXP_LIKE(LOWER(v), \'.*(^ *(([$\u20ac\xa3\xa5]|usd|eur|gbp) ?)?[-+]?[0-9][0-9.,]* ?((%%|mg|g|kg|kgs|grams?|lb|lbs|pounds?|oz|ounces?|t|tons?|mm|cm|m|km|in|inch|inches|ft|feet|mi|miles?|ml|cl|l|gal|ms|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|years?|kb|mb|gb|tb|w|kw|mw|gw|kwh|mwh|mph|km/h|kph|\xb0c|\xb0f|usd|eur|gbp|[\u20ac\xa3$])[.]?)? *$).*\', \'s\') THEN TRANSLATE(LOWER(v), \'012345678\', \'999999999\') ELSE REGEXP_REPLACE(REGEXP_REPLACE(TRANSLATE(LOWER(v), \'012345678\', \'999999999\'), \'(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\', \'M\'), \'[^ -@[-`{-~\u20ac\xa3\xa5\xb0M]+\', \'a\') END END AS shape, SUM(n) AS n, SUM(day_first) AS day_first, SUM(month_first) AS month_first, SUM(no_such_day) AS no_such_day FROM (SELECT absent, CASE WHEN absent = 1 THEN v ELSE TRANSLATE(v, \'012345678\', \'999999999\') END AS v, SUM(n) AS n, SUM(CASE WHEN REGEXP_LIKE(v, \'.*(^(1[3-9]|2[0-9]|3[01])[-/.](0?[1-9]|1[0-2])[-/.][0-9]{2,4}([^0-9]|$)).*\', \'s\') THEN n ELSE 0 END) AS day_first, SUM(CASE WHEN REGEXP_LIKE(v, \'.*(^(0?[1-9]|1[0-2])[-/.](1[3-9]|2[0-9]|3[01])[-/.][0-9]{2,4}([^0-9]|$)).*\', \'s\') THEN n ELSE 0 END) AS month_first, SUM(CASE WHEN REGEXP_LIKE(v, \'.*(^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))).*\', \'s\') THEN n ELSE 0 END) AS no_such_day FROM (SELECT v, n, CASE WHEN LENGTH(v) <= 36 AND (LOWER(TRIM(CAST(v AS VARCHAR), (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\\\'*#.?_-\\\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR v IN (\'\\\\N\', \'\\\\\\\\N\', \'\\\\0\')) THEN 1 ELSE 0 END AS absent FROM (SELECT %(text)s AS v, COUNT(*) AS n FROM %(source)s WHERE NOT (%(ref)s IS NULL) GROUP BY 1) AS _q) AS _q GROUP BY 1, 2) AS _q GROUP BY 1, 2) AS _q) AS _q WHERE place <= 60) AS _q',
      'bulk': "SELECT 0 AS part, CAST(TO_JSON(ARRAY_CONSTRUCT(COALESCE(TO_VARIANT(n), PARSE_JSON('null')), COALESCE(TO_VARIANT(low), PARSE_JSON('null')), COALESCE(TO_VARIANT(high), PARSE_JSON('null')))) AS VARCHAR) AS summary FROM (SELECT n, CASE WHEN low >= 946684800.0e0 THEN FLOOR(CAST(low AS DOUBLE) / 86400.0e0) * 86400.0e0 ELSE 0 END AS low, CASE WHEN high >= 946684800.0e0 THEN FLOOR(CAST(high AS DOUBLE) / 86400.0e0) * 86400.0e0 ELSE 0 END AS high FROM (SELECT COUNT(*) AS n, MIN(CASE WHEN so_far > 0.019999999999999997e0 * total THEN v END) AS low, MAX(CASE WHEN total - so_far + n > 0.019999999999999997e0 * total THEN v END) AS high FROM (SELECT v, n, SUM(n) OVER (ORDER BY v NULLS FIRST) AS so_far, SUM(n) OVER () AS total FROM (SELECT %(value)s AS v, COUNT(*) AS n FROM %(source)s WHERE %(value)s > -1.7976931348623157e+308 AND %(value)s < 1.7976931348623157e+308 GROUP BY 1) AS _q) AS _q) AS _q) AS _q",
      'survey': 'WITH _text_counts AS (SELECT c, v, n, LENGTH(v) AS len, CASE WHEN n < 1 AND LENGTH(v) > 8 THEN 0 WHEN LENGTH(v) <= 36 AND (LOWER(TRIM(CAST(v AS VARCHAR), (\' \' || CHR(9) || CHR(13) || CHR(10) || \'{}[]()<>"\\\'*#.?_-\\\\/\'))) IN (\'\', \'n/a\', \'n.a\', \'n/d\', \'na\', \'nan\', \'nat\', \'null\', \'nul\', \'undefined\', \'missing\', \'unknown\', \'unk\', \'unspecified\', \'not available\', \'unavailable\', \'not specified\', \'not provided\', \'not known\', \'not set\', \'no data\', \'no value\', \'tbd\', \'tba\', \'tbc\', \'todo\', \'fixme\', \'placeholder\', \'xxxx\', \'xxxxx\', \'value!\', \'ref!\', \'div/0!\', \'num!\', \'object object\', \'lorem ipsum\', \'0000-00-00\', \'0000-00-00 00:00:00\', \'null!\', \'system.dbnull\', \'hive_default_partition\', \'00000000-0000-0000-0000-000000000000\', \'ffffffff-ffff-ffff-ffff-ffffffffffff\', \'none\', \'nil\', \'empty\', \'blank\', \'not applicable\', \'xxx\', \'dummy\') OR v IN (\'\\\\N\', \'\\\\\\\\N\', \'\\\\0\')) THEN 1 ELSE 0 END AS absent FROM (SELECT c, v, COUNT(*) AS n FROM (SELECT CAST(SUBSTRING(_name, 3) AS INT) AS c, _cell AS v FROM (SELECT %(text)s AS _s0 FROM %(source)s) UNPIVOT INCLUDE NULLS (_cell FOR _name IN (_s0))) AS _q WHERE NOT v IS NULL GROUP BY c, v) AS _q), _text_columns AS (SELECT c, SUM(n) AS filled, COUNT(*) AS labels, SUM(n * len) AS characters, MAX(len) AS longest, MAX(n) AS "TOP", CAST(CEIL(CAST(COUNT(*) AS DOUBLE) / 987654000) AS BIGINT) AS stride, MAX(CASE WHEN n >= 5 THEN len ELSE 0 END) AS longest_shared, CASE WHEN COUNT(*) <= 1000 AND 2 * SUM(CASE WHEN (v LIKE \'19__-__\' OR v LIKE \'20__-__\' OR v LIKE \'19__-__-__%%\' OR v LIKE \'20__-__-__%%\' OR v LIKE \'__:__:__%%\') THEN n ELSE 0 END) <= SUM(n * (1 - absent)) AND SUM(CASE WHEN n < 5 THEN n * (1 - absent) ELSE 0 END) <= 0.45 * SUM(n * (1 - absent)) AND COUNT(CASE WHEN n < 5 THEN 1 END) <= 30 + 4 * COUNT(CASE WHEN n >= 5 THEN 1 END) AND (COUNT(CASE WHEN n >= 5 THEN 1 END) >= 3 OR SUM(CASE WHEN n < 5 THEN n * (1 - absent) ELSE 0 END) <= 0.1 * SUM(n * (1 - absent))) THEN 1 ELSE 0 END AS category FROM _text_counts GROUP BY c), _text_values AS (SELECT t.c, v, n, len, absent, category, longest, longest_shared, labels, "TOP", filled, CASE WHEN n >= 25 OR absent = 1 THEN 1 ELSE stride END AS w FROM _text_counts AS t JOIN _text_columns AS s ON t.c = s.c WHERE stride = 1 OR n >= 25 OR absent = 1 OR (HASH(v) %% stride = 0)), _text_labels AS (SELECT *, CASE WHEN FALSE OR (LOWER(v) IN (\'y\', \'n\', \'yes\', \'no\', \'true\', \'false\', \'0\', \'1\') OR SUBSTRING(v, 1, 10) IN (\'0001-01-01\', \'1753-01-01\', \'1800-01-01\', \'1899-12-30\', \'1899-12-31\', \'1900-01-01\', \'1901-01-01\', \'1904-01-01\', \'1969-12-31\', \'1970-01-01\', \'2099-12-31\', \'2999-12-31\', \'9999-01-01\', \'9999-12-31\')) THEN 0 WHEN is_private = 1 OR identifying = 1 THEN 1 WHEN FALSE THEN 0 ELSE given_name * full_name * (1 - thing) END AS withheld FROM (SELECT *, CASE WHEN FALSE THEN 0 WHEN FALSE OR 2 * plain_values < all_values THEN 1 WHEN FALSE THEN 0 WHEN 2 * sentences >= all_values OR 3 * given_names > plain_values OR id_numbers >= 10 OR id_numbers > 0 AND FALSE OR full_names >= GREATEST_IGNORE_NULLS(2, 0.6 * plain_values) AND 3 * things <= full_names THEN 1 ELSE 0 END AS is_private FROM (SELECT *, COUNT(*) OVER (PARTITION BY c) AS all_values, SUM(1 - identifying) OVER (PARTITION BY c) AS plain_values, SUM(prose) OVER (PARTITION BY c) AS sentences, SUM(id_number) OVER (PARTITION BY c) AS id_numbers, SUM(given_name * (1 - thing)) OVER (PARTITION BY c) AS given_names, SUM(full_name) OVER (PARTITION BY c) AS full_names, SUM(full_name * thing) OVER (PARTITION BY c) AS things FROM (SELECT *, CASE WHEN REGEXP_LIKE(LOWER(v), \'.*([^ @]@[^ @]+[.][a-z]|://[^ /]+@|://[^ /]*:[^ ]+@|(pass(wor)?d?|pwd?|secret|token|key|sig|signature|auth|credentials?)( ?=|" ?:)|(password|secret|token|authorization) ?:|bearer [^ ]{6}|^basic [^ ]+=$|-----begin |^[^0-9a-z]*[0-9]+,?[0-9]{3}[.][0-9]{1,2}( ?[^0-9 .]{1,3})?$|[+][0-9][0-9 ().-]{7}|[0-9]{9}|[0-9]{3}[) .-]+[0-9]{2,4}[ .-][0-9]{3}|^[(]?0[0-9]{1,4}[)]?[ /-][0-9]{3}[0-9 -]{3}|^[0-9]{3}-[0-9]{4}$|^([0-9]{2}[ .]){3}[0-9]|^[a-z]{2}[0-9]{2} ?[a-z0-9]{4} ?[0-9]{4} ?[0-9]{3}|^[a-z]{2}[0-9]{6}[a-d]$|(^|[^0-9.])([0-9]{1,3}[.]){3}[0-9]{1,3}([^0-9.]|$)|[0-9a-f]:[0-9a-f]*:[0-9a-f]*:[0-9a-f]*:|^[0-9a-f]{4}:[0-9a-f]*::?[0-9a-f]|[0-9][.][0-9]{4,}, ?-?[0-9]+[.][0-9]{4}|[0-9a-f]{20}|[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-|[0-9][a-z]+[0-9]+[a-z][a-z0-9]{8}|[a-z0-9]{32}|^((sk|pk|tok|gh[pos]|glpat|xox[a-z])[_-]|bearer |eyj|akia)[^ ]{12}|^[$][0-9a-z]+[$]|^[0-9]+[a-z]?,? .* (st|street|rd|road|ave|avenue|lane|ln|drive|dr|blvd|boulevard|way|court|ct|place|close|terrace)([ ,.]|$)|(stra[^ ]{1,2}e|str[.]|weg|gasse|platz|straat|laan|vej|veien|gata|gatan) [0-9]|^[0-9]+,? (rue|avenue|boulevard) |^(via|calle|avenida|rua) .* [0-9]+).*\', \'s\') THEN 1 ELSE 0 END AS identifying, CASE WHEN REGEXP_LIKE(v, \'.*(^([^ ]+ ){8}|^([^ ]+ ){4,}[^ ]+[.!?]$).*\', \'s\') THEN 1 ELSE 0 END AS prose, CASE WHEN REGEXP_LIKE(LOWER(v), \'.*(^([a-z]{1,5}[ _/#-]?([0-9]{1,4}[/-])?|[0-9])[0-9]{4,}-?[a-z0-9]{0,2}$).*\', \'s\') THEN 1 ELSE 0 END AS id_number, CASE WHEN CHARINDEX(\' \' || REGEXP_REPLACE(LOWER(v), \'^ *(dr|mr|mrs|ms|prof)[.]? |^[^,]*, *|[ ._0-9-].*\', \'\') || \' \', \' aaron abdul abigail adam adrian agnes ahmad ahmed aiko aisha akira alan albert alberto alejandro alex alexander alexandra ali alice alicia amanda amara amelia amina amir amit amy ana anders andre andrea andreas andrew angela anil anita ann anna anne anthony antonio arjun arthur ashley astrid barbara beatriz ben benjamin betty bjorn bob brandon brenda brian bruce bruno camille carl carla carlos carmen carol caroline catherine charles charlie chen chidi chloe chris christian christina christine christopher claire clara claudia cynthia dan daniel daniela dave david deborah deepak denise dennis diana diane diego dmitri donald donna dorothy douglas eduardo edward elena elizabeth ella ellen emeka emil emily emma eric erik erin ethan eva eve fatima felix fernando fiona francesca francesco francisco frank fred gabriel gary george giovanni giulia giuseppe grace greg gregory hana hannah hans harry hassan heather heidi helen henry hiroshi hugo ian ibrahim igor ines ingrid irene irina isaac isabel isabella ivan jack jacob james jane janet jason javier jean jeff jeffrey jennifer jeremy jessica jim joan joao joe johan john jonas jonathan jorge jose joseph joshua joyce juan judith judy julia julie justin karen karl kate katherine kathleen kelly kenji kenneth kevin kim kimberly klaus kofi kwame larry lars laura lauren leila lena leo liam linda lisa luca lucas lucia lucy luis luke manuel marco margaret maria marie mario mark marta martha martin mary mateo matthew maya megan mehmet mei melissa mia michael michelle miguel mike mohamed mohammed monica muhammad mustafa nadia nancy natalia natalie nathan ngozi nicholas nicolas nicole nina noah nora olga oliver olivia omar oscar pablo pamela paolo patricia patrick paul paula pedro peter philip pierre piotr priya rachel rafael rahul raj ravi raymond rebecca ricardo richard rita robert roberto roger ronald rosa ruth ryan sam samantha samuel sandra sanjay sara sarah scott sean sergei sharon simon sofia sophia sophie stefan stephanie stephen steve steven susan sven tariq teresa thomas tim timothy tom tomas tyler uma victor vikram vincent walter wei wendy william xavier yuki yusuf zainab zara zoe \') > 0 THEN 1 ELSE 0 END AS given_name, CASE WHEN REGEXP_LIKE(v, \'.*(^(([^ -@[-~][\\\'.]?|Ma?c)?[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+)(-[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+))?[.,]?|[^ -@[-~][.]) ((([^ -@[-~][\\\'.]?|Ma?c)?[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+)(-[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+))?[.]?|[^ -@[-~][.]?|van|von|der|den|de|da|di|del|la|bin|al) )*(([^ -@[-~][\\\'.]?|Ma?c)?[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+)(-[^ -@[-~]([^ -`{-~]+|[^ -@[-~]+))?|[^ -@[-~][.])$).*\', \'s\') THEN 1 ELSE 0 END AS full_name, CASE WHEN CHARINDEX(\' \' || REGEXP_REPLACE(LOWER(v), \' .*\', \'\') || \' \', \' africa age air airline airlines airport airways america amount app applicant approver asia assignee attendee author avenue balance bank basic bay beach beneficiary blue borrower brand buyer campaign candidate cardholder carrier cash category center central centre channel city claimant class client cliente club co college column company confirmed contact corp count country county course credit currency cust customer dark data debit department direct district doctor domain donor driver drug east eastern email emp employee enabled energy europe event father feature file first flag food format fort free full gas gender general gift gmbh grade group guardian guest health heights high holder home hospital in inc insured island islands item job kin kind kunde lake language large las length level light limit llc locale location los low ltd manager medium member method metric mobile mode model month mother network new no non north northern not nurse office oil old on online org organisation organization other owner paciente pacific paid park part passenger patient payee payer people person physician place plan policyholder port postcode power premium price priority private product project provider province public pupil rate rating reason recipient red region rep reporter republic requester resident reviewer river road role saint sales salesperson san santa scheme school score search second segment self sender service sex shop size sku small social source south southern species spouse springs square st staff stage standard state station status store street student subscriber supervisor supplier support table teacher team tenant tier title total town type united university user usuario valid valley vendor verified version very voter warehouse web west western year zip \') > 0 OR CHARINDEX(\' \' || REGEXP_REPLACE(LOWER(v), \'.* \', \'\') || \' \', \' africa age air airline airlines airport airways america amount app applicant approver asia assignee attendee author avenue balance bank basic bay beach beneficiary blue borrower brand buyer campaign candidate cardholder carrier cash category center central centre channel city claimant class client cliente club co college column company confirmed contact corp count country county course credit currency cust customer dark data debit department direct district doctor domain donor driver drug east eastern email emp employee enabled energy europe event father feature file first flag food format fort free full gas gender general gift gmbh grade group guardian guest health heights high holder home hospital in inc insured island islands item job kin kind kunde lake language large las length level light limit llc locale location los low ltd manager medium member method metric mobile mode model month mother network new no non north northern not nurse office oil old on online org organisation organization other owner paciente pacific paid park part passenger patient payee payer people person physician place plan policyholder port postcode power premium price priority private product project provider province public pupil rate rating reason recipient red region rep reporter republic requester resident reviewer river road role saint sales salesperson san santa scheme school score search second segment self sender service sex shop size sku small social source south southern species spouse springs square st staff stage standard state station status store street student subscriber supervisor supplier support table teacher team tenant tier title total town type united university user usuario valid valley vendor verified version very voter warehouse web west western year zip \') > 0 OR REGEXP_LIKE(LOWER(v), \'.*((tion|sion|ment|ness|ity|ics|ogy|ware|ies|ive|ous|able|ical|[a-z]{4}(ing|ed))( |$)).*\', \'s\') THEN 1 ELSE 0 END AS thing FROM (SELECT c, v, n, len, offered FROM (SELECT c, v, n, len, labels, "TOP", CASE WHEN n >= %(common)s AND NOT ((v LIKE \'19__-__\' OR v LIKE \'20__-__\' OR v LIKE \'19__-__-__%%\' OR v LIKE \'20__-__-__%%\' OR v LIKE \'__:__:__%%\') AND (NOT (SUBSTRING(v, 1, 10) IN (\'0001-01-01\', \'1753-01-01\', \'1800-01-01\', \'1899-12-30\', \'1899-12-31\', \'1900-01-01\', \'1901-01-01\', \'1904-01-01\', \'1969-12-31\', \'1970-01-01\', \'2099-12-31\', \'2999-12-31\', \'9999-01-01\', \'9999-12-31\')) AND (n < "TOP" OR n < 0.9 * filled))) OR category = 1 AND (n >= 5 OR len <= longest_shared + 12 AND v NOT LIKE \'%%@%%\') THEN 1 ELSE 0 END AS offered FROM _text_values WHERE TRUE AND absent = 0 AND len <= 200 AND (category = 1 OR "TOP" >= %(common)s)) AS _q WHERE offered = 1 OR (HASH(v) %% CAST(CEIL(CAST(labels AS DOUBLE) / 50.0e0) AS BIGINT) = 0)) AS _q) AS _q) AS _q) AS _q) SELECT 0 AS part, CAST(TO_JSON(ARRAY_CONSTRUCT(COALESCE(TO_VARIANT(c), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(filled), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(labels), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(characters), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT("TOP"), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(category), PARSE_JSON(\'null\')))) AS VARCHAR) AS summary FROM (SELECT c, filled, labels, characters, "TOP", category FROM _text_columns) AS _q UNION ALL SELECT 1 AS part, CAST(TO_JSON(ARRAY_CONSTRUCT(COALESCE(TO_VARIANT(c), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(v), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(n), PARSE_JSON(\'null\')))) AS VARCHAR) AS summary FROM (SELECT c, v, n FROM (SELECT c, v, n, absent FROM (SELECT c, v, n, absent FROM _text_values WHERE absent = 1 UNION ALL SELECT c, v, n, 0 AS absent FROM _text_labels WHERE offered = 1 AND withheld = 0) AS _q) AS _q WHERE absent = 1) AS _q UNION ALL SELECT 2 AS part, CAST(TO_JSON(ARRAY_CONSTRUCT(COALESCE(TO_VARIANT(c), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(shape), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(n), PARSE_JSON(\'null\')))) AS VARCHAR) AS summary FROM (SELECT c, shape, n FROM (SELECT c, shape, n, ROW_NUMBER() OVER (PARTITION BY c ORDER BY n DESC NULLS LAST, shape NULLS FIRST) AS place FROM (SELECT c, shape, SUM(n) AS n FROM (SELECT c, CASE WHEN NOT REGEXP_LIKE(v, \'.*([0-9]).*\', \'s\') THEN \'a\' WHEN LENGTH(v) > 48 THEN \'\u2026\' WHEN REGEXP_LIKE(LOWER(v), \'.*(^ *(([$\u20ac\xa3\xa5]|usd|eur|gbp) ?)?[-+]?[0-9][0-9.,]* ?((%%|mg|g|kg|kgs|grams?|lb|lbs|pounds?|oz|ounces?|t|tons?|mm|cm|m|km|in|inch|inches|ft|feet|mi|miles?|ml|cl|l|gal|ms|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|years?|kb|mb|gb|tb|w|kw|mw|gw|kwh|mwh|mph|km/h|kph|\xb0c|\xb0f|usd|eur|gbp|[\u20ac\xa3$])[.]?)? *$).*\', \'s\') THEN TRANSLATE(LOWER(v), \'012345678\', \'999999999\') ELSE REGEXP_REPLACE(REGEXP_REPLACE(TRANSLATE(LOWER(v), \'012345678\', \'999999999\'), \'(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\', \'M\'), \'[^ -@[-`{-~\u20ac\xa3\xa5\xb0M]+\', \'a\') END AS shape, n * w AS n FROM _text_values WHERE absent = 0) AS _q GROUP BY c, shape) AS _q) AS _q WHERE place <= 60) AS _q UNION ALL SELECT 3 AS part, CAST(TO_JSON(ARRAY_CONSTRUCT(COALESCE(TO_VARIANT(c), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(len), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(n), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(labels), PARSE_JSON(\'null\')))) AS VARCHAR) AS summary FROM (SELECT c, len, SUM(n * w) AS n, SUM(w) AS labels FROM _text_values WHERE len > longest - 12 AND absent = 0 GROUP BY c, len) AS _q UNION ALL SELECT 4 AS part, CAST(TO_JSON(ARRAY_CONSTRUCT(COALESCE(TO_VARIANT(c), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(marks), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(n), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(labels), PARSE_JSON(\'null\')))) AS VARCHAR) AS summary FROM (SELECT c, CASE WHEN CASE WHEN digits THEN REGEXP_LIKE(v, \'.*(^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$).*\', \'s\') ELSE FALSE END THEN 1 ELSE 0 END + CASE WHEN CASE WHEN digits THEN REGEXP_LIKE(v, \'.*(^0[0-9]+$).*\', \'s\') ELSE FALSE END THEN 2 ELSE 0 END + CASE WHEN CASE WHEN digits THEN REGEXP_LIKE(v, \'.*(^(1[3-9]|2[0-9]|3[01])[-/.](0?[1-9]|1[0-2])[-/.][0-9]{2,4}([^0-9]|$)).*\', \'s\') ELSE FALSE END THEN 4 ELSE 0 END + CASE WHEN CASE WHEN digits THEN REGEXP_LIKE(v, \'.*(^(0?[1-9]|1[0-2])[-/.](1[3-9]|2[0-9]|3[01])[-/.][0-9]{2,4}([^0-9]|$)).*\', \'s\') ELSE FALSE END THEN 8 ELSE 0 END + CASE WHEN CASE WHEN digits THEN REGEXP_LIKE(v, \'.*(^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))).*\', \'s\') ELSE FALSE END THEN 16 ELSE 0 END + CASE WHEN CASE WHEN odd THEN REGEXP_LIKE(v, (\'.*([\ufffd\' || CHR(128) || \'-\' || CHR(159) || \']|[\xc3\xc2\xd0\xd1][\' || CHR(128) || \'-\xbf\u20ac\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\u017d\u02dc\u2122\u0161\u203a\u0153\u017e\u0178]|[a-z][\xc4\xc5][\' || CHR(128) || \'-\xbf\u20ac\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\u017d\u02dc\u2122\u0161\u203a\u0153\u017e\u0178]|\xe2\u20ac|\xef\xbb\xbf|\xf0\u0178|[a-z][a-z][\xc0-\xd6\xd8-\xde][a-z]).*\'), \'s\') ELSE FALSE END THEN 32 ELSE 0 END + CASE WHEN CASE WHEN odd THEN REGEXP_LIKE(v, \'.*(&(amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|[a-zA-Z](acute|grave|uml|tilde|circ)|#[0-9]{2,5}|#x[0-9A-Fa-f]{2,4});|</[a-zA-Z][a-zA-Z0-9]{0,6}>|<(br|BR|p|hr) ?/?>).*\', \'s\') ELSE FALSE END THEN 64 ELSE 0 END + CASE WHEN CASE WHEN odd THEN REGEXP_LIKE(v, (\'.*([\' || CHR(0) || \'-\' || CHR(8) || CHR(11) || CHR(12) || CHR(14) || \'-\' || CHR(31) || CHR(127) || CHR(173) || CHR(8203) || CHR(8288) || CHR(65279) || \']|^[\' || CHR(160) || CHR(8206) || CHR(8207) || \']|[\' || CHR(160) || CHR(8206) || CHR(8207) || CHR(13) || \']$).*\'), \'s\') ELSE FALSE END THEN 128 ELSE 0 END + CASE WHEN v LIKE \'_%% _%%\' THEN 256 ELSE 0 END + CASE WHEN v LIKE \'%%...\' OR v LIKE \'%%\u2026\' THEN 512 ELSE 0 END AS marks, SUM(n * w) AS n, SUM(w) AS labels FROM (SELECT c, v, n, w, REGEXP_LIKE(v, \'.*(^ *[-+.]?[0-9][^a-df-z]*$|^[0-9]+[-/.]).*\', \'s\') AS digits, REGEXP_LIKE(v, \'.*([^ -%%\\\'-;=-~]).*\', \'s\') AS odd FROM _text_values WHERE absent = 0) AS _q GROUP BY 1, 2) AS _q UNION ALL SELECT 5 AS part, CAST(TO_JSON(ARRAY_CONSTRUCT(COALESCE(TO_VARIANT(n_any), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(n_signed), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(n_us_state), PARSE_JSON(\'null\')), COALESCE(TO_VARIANT(n_region), PARSE_JSON(\'null\')))) AS VARCHAR) AS summary FROM (SELECT COUNT(CASE WHEN REGEXP_LIKE(v, \'.*(^).*\', \'s\') THEN 1 END) AS n_any, COUNT(CASE WHEN REGEXP_LIKE(v, \'.*([+]).*\', \'s\') THEN 1 END) AS n_signed, COUNT(CASE WHEN REGEXP_LIKE(v, \'.*(^(ak|al|ar|az|ca|co|ct|dc|de|fl|ga|hi|ia|id|il|in|ks|ky|la|ma|md|me|mi|mn|mo|ms|mt|nc|nd|ne|nh|nj|nm|nv|ny|oh|ok|or|pa|pr|ri|sc|sd|tn|tx|ut|va|vt|wa|wi|wv|wy)$).*\', \'s\') THEN 1 END) AS n_us_state, COUNT(CASE WHEN REGEXP_LIKE(v, \'.*(^(af|anz|apac|as|asia|emea|eu|europe|latam|oc|sa)$).*\', \'s\') THEN 1 END) AS n_region FROM (SELECT DISTINCT LOWER(v) AS v FROM (SELECT c, v, n, absent FROM (SELECT c, v, n, absent FROM _text_values WHERE absent = 1 UNION ALL SELECT c, v, n, 0 AS absent FROM _text_labels WHERE offered = 1 AND withheld = 0) AS _q) AS _q WHERE absent = 0) AS _q) AS _q',
    },
  }) %}
{% endmacro %}

{% macro absent_is_real_label(value, column, text) %}
  {% if (value in ['\\N', '\\\\N', '\\0']) %}
    {% do return(false) %}
  {% endif %}
  {% set token = value.strip(' \t\r\n{}[]()<>"\'*#.?_-\\/').lower() %}
  {% if (text['present'] and (text['shapes'].get('a', 0) < (text['present'] / 2)) and pipelie_sql.absent_is_structured(text)) %}
    {% do return(false) %}
  {% endif %}
  {% set is_word = ((token not in ['n/a', 'null', 'nan', 'undefined', 'object object', '00000000-0000-0000-0000-000000000000', 'ffffffff-ffff-ffff-ffff-ffffffffffff']) and (not value.isspace()) and (value != '')) %}
  {% if (is_word and (text['distinct'] > 200)) %}
    {% set enough = ([((3 * text['filled']) / text['distinct']), (0.001 * text['filled'])] | min(case_sensitive=true)) %}
    {% if (text['placeholders'][value] < ([3, enough] | max(case_sensitive=true))) %}
      {% do return(true) %}
    {% endif %}
  {% endif %}
  {% if (token in ['none', 'nil', 'empty', 'blank', 'not applicable', 'xxx', 'dummy']) %}
    {% set is_choice = ((text['distinct'] <= 30) and (text['present'] > 0)) %}
    {% do return((is_choice and (not pipelie_sql.roles_suggests(column['name'], set(['address', 'city', 'country', 'date', 'email', 'id', 'name', 'phone', 'state', 'url', 'zip']))))) %}
  {% endif %}
  {% set others = pipelie_sql.stand_ins_count_labels(text) %}
  {% if (not token) %}
    {% do return(((('-' in value) and (others['signed'] > 0)) or (value in ['[]', '{}']))) %}
  {% endif %}
  {% if (value in ['Na', 'Nan', 'Nat']) %}
    {% do return(true) %}
  {% endif %}
  {% if (not (value.isalpha() and ((value | length) <= 3) and value.isupper())) %}
    {% do return(false) %}
  {% endif %}
  {% if (others['us_state'] > (0.7 * others['any'])) %}
    {% do return(false) %}
  {% endif %}
  {% set widths = set(pipelie_sql.absent_is_real_label_1(text)) %}
  {% set is_code = ((widths == set([(value | length)])) and (text['distinct'] > 30)) %}
  {% set is_place = (pipelie_sql.roles_suggests(column['name'], set(['continent', 'country', 'element', 'iso', 'nation', 'region', 'territory'])) and (text['mean_length'] < 6)) %}
  {% do return((is_code or ((token == 'na') and (is_place or (others['region'] > 0))))) %}
{% endmacro %}

{% macro absent_is_real_label_1(text) %}
  {% set yielded = [] %}
  {% for (n, tally) in text['lengths'].items() %}
    {% if (tally['rows'] > (0.02 * text['present'])) %}
      {% do yielded.append(n) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro absent_is_structured(text) %}
  {% set dates = (pipelie_sql.shapes_temporal_formats(text['shapes']).values() | sum) %}
  {% do return(((([text['marks']['number']['rows'], dates] | max(case_sensitive=true)) > (text['present'] / 2)) and (text['distinct'] > 8))) %}
{% endmacro %}

{% macro absent_placeholder_text(column, text) %}
  {% do return(dict(pipelie_sql.absent_placeholder_text_1(column, text))) %}
{% endmacro %}

{% macro absent_placeholder_text_1(column, text) %}
  {% set yielded = [] %}
  {% for (v, n) in text['placeholders'].items() %}
    {% if (not pipelie_sql.absent_is_real_label(v, column, text)) %}
      {% do yielded.append([v, n]) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro base_common_count(self) %}
  {% do return(([5, ((0.001 * self['sample_rows']) | round(0, 'ceil') | int)] | max(case_sensitive=true))) %}
{% endmacro %}

{% macro base_is_identifier(self, column) %}
  {% do return(((column in self['key']) or pipelie_sql.roles_is_identifier(column['name']))) %}
{% endmacro %}

{% macro clock_in_disguise_clock_finding(variant, column, message, rows) %}
  {% set evidence = kwargs %}
  {% set severity = ('critical' if pipelie_sql.roles_promises_score(column['name']) else none) %}
  {% do return(pipelie_sql.stand_ins_found(variant, column, message, column['is_filled'], severity=severity, rows=rows, **evidence)) %}
{% endmacro %}

{% macro clock_in_disguise_epoch_unit(column, low, high, now) %}
  {% set is_score = pipelie_sql.roles_promises_score(column['name']) %}
  {% set latest = (2208988800 if is_score else (now + (366 * 86400))) %}
  {% for (unit, scale) in {'seconds': 1, 'milliseconds': 1000.0, 'microseconds': 1000000.0, 'nanoseconds': 1000000000.0}.items() %}
    {% if (946684800 <= (low / scale) <= (high / scale) <= latest) %}
      {% do return((unit if (is_score or (high < (1.4 * low))) else none)) %}
    {% endif %}
  {% endfor %}
  {% do return(none) %}
{% endmacro %}

{% macro degenerate_all_null(subject, column) %}
  {% set yielded = [] %}
  {% if ((not pipelie_sql.stand_ins_measured(column)) and (column['name'] not in subject['filtered'])) %}
    {% set at_fault = pipelie_sql.stand_ins_is_null(column['ref']) %}
    {% do yielded.append(pipelie_sql.stand_ins_found({'code': 'degenerate/all_null', 'severity': 'critical', 'meaning': 'Every row is NULL in this column.', 'fix': 'Look for a renamed source field or a join that matches nothing, or drop the column.'}, column, 'Every value is NULL.', at_fault, rows=subject['rows'])) %}
  {% endif %}
  {% do return(yielded) %}
{% endmacro %}

{% macro duplicate_rows_by_share(rows, subject) %}
  {% do return(('critical' if (rows > (0.01 * subject['rows'])) else 'warning')) %}
{% endmacro %}

{% macro duplicate_rows_judge(subject, keys, rows) %}
  {% set yielded = [] %}
  {% if (rows and subject['table']['unreadable']) %}
    {% set reason = 'some rows agree on every readable column, but not all columns can be read' %}
    {% do yielded.append(pipelie_sql.stand_ins_not_checked(none, 'duplicate_rows', reason)) %}
    {% set rows = 0 %}
  {% endif %}
  {% set unpacked4 = [pipelie_sql.duplicate_rows_by_share(rows, subject), 'critical'] %}
  {% set row_severity = unpacked4[0] %}
  {% set key_severity = unpacked4[1] %}
  {% if ((rows == keys) and (row_severity == 'critical')) %}
    {% set key_severity = 'info' %}
  {% else %}
    {% if (rows == keys) %}
      {% set row_severity = 'info' %}
    {% endif %}
  {% endif %}
  {% if rows %}
    {% set message = 'Some rows are exact copies of others.' %}
    {% set at_fault = pipelie_sql.stand_ins_is_copy((subject['key'] if (rows == keys) else subject['table']['columns'])) %}
    {% do yielded.append(pipelie_sql.stand_ins_found({'code': 'duplicate_rows/exact', 'severity': 'warning', 'meaning': 'Whole rows occur more than once, so every count and sum is too high. Critical above 1% of rows. The count is of the surplus copies.', 'fix': 'Find the load that ran twice or the join that fans out, then delete the copies.'}, none, message, at_fault, severity=row_severity, rows=rows)) %}
  {% endif %}
  {% if keys %}
    {% set whole = (' They are all exact copies.' if (rows == keys) else '') %}
    {% set message = ('Some rows repeat the key of another.' ~ whole ~ '') %}
    {% set at_fault = pipelie_sql.stand_ins_is_copy(subject['key']) %}
    {% do yielded.append(pipelie_sql.stand_ins_found({'code': 'duplicate_rows/key_not_unique', 'severity': 'critical', 'meaning': 'Several rows share a key, so a join on it multiplies rows. The count is of the surplus rows.', 'fix': 'Remove the surplus rows at their source, or add the column that the key lacks.'}, subject['key'], message, at_fault, severity=key_severity, rows=keys)) %}
  {% endif %}
  {% do return(yielded) %}
{% endmacro %}

{% macro findings_is_ignored(finding, globs) %}
  {% do return((pipelie_sql.findings_is_ignored_1(finding, globs) | select | list | length > 0)) %}
{% endmacro %}

{% macro findings_is_ignored_1(finding, globs) %}
  {% set yielded = [] %}
  {% for glob in globs %}
    {% do yielded.append((((glob == finding['fingerprint']) or pipelie_sql.stand_ins_fnmatchcase(finding['fingerprint'], glob)) if (':' in glob) else ((true if glob else false) and pipelie_sql.stand_ins_fnmatchcase(finding['code'], (glob ~ '*' ~ ''))))) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro jinja_forms_plus(left, right) %}
  {% if (not (left is mapping)) %}
    {% do return((left + right)) %}
  {% endif %}
  {% set totals = dict(left) %}
  {% for (key, count) in right.items() %}
    {% do totals.update({key: ([totals.get(key, 0), count] | sum)}) %}
  {% endfor %}
  {% do return(dict(pipelie_sql.jinja_forms_plus_1(totals))) %}
{% endmacro %}

{% macro jinja_forms_plus_1(totals) %}
  {% set yielded = [] %}
  {% for (key, count) in totals.items() %}
    {% if (count > 0) %}
      {% do yielded.append([key, count]) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_beside(formats) %}
  {% do return(('a few rows differ from ' ~ (formats | first) ~ '')) %}
{% endmacro %}

{% macro parse_carnage_date_formats(text) %}
  {% set found = pipelie_sql.shapes_temporal_formats(text['shapes']) %}
  {% set compact = dict(dict(pipelie_sql.parse_carnage_date_formats_1(text))) %}
  {% set is_temporal = ((found.values() | sum) >= (0.2 * text['present']) > 0) %}
  {% do return((pipelie_sql.jinja_forms_plus(found, compact) if (is_temporal and ((pipelie_sql.jinja_forms_plus(found, compact).values() | sum) >= (text['present'] / 2))) else dict([]))) %}
{% endmacro %}

{% macro parse_carnage_date_formats_1(text) %}
  {% set yielded = [] %}
  {% for form in ['99999', '99999999', '9999999999', '9999999999999'] %}
    {% do yielded.append([form, text['shapes'].get(form, 0)]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_dates(subject, column) %}
  {% set yielded = [] %}
  {% set text = pipelie_sql.stand_ins_measured(column) %}
  {% set formats = pipelie_sql.parse_carnage_date_formats(text) %}
  {% if (not formats) %}
    {% set finding = (pipelie_sql.parse_carnage_mostly_not_dates(column, text) or pipelie_sql.parse_carnage_spreadsheet_dates(column, text)) %}
    {% if finding %}
      {% do yielded.append(finding) %}
    {% endif %}
    {% do return(yielded) %}
  {% endif %}
  {% if pipelie_sql.parse_carnage_has_off_format(subject, column, text) %}
    {% set shares = dict([]) %}
    {% for (form, rows) in formats.items() %}
      {% do shares.update({pipelie_sql.shapes_describe(form): shares.get(pipelie_sql.shapes_describe(form), 0) + rows}) %}
    {% endfor %}
    {% set named = pipelie_sql.parse_carnage_dates_1(shares, text) %}
    {% do yielded.append(pipelie_sql.stand_ins_found({'code': 'parse_carnage/mixed_formats', 'severity': 'critical', 'meaning': 'One text column holds dates, times or numbers in several formats. A parser keeps one and loses or misreads the rest. A warning where a spreadsheet turned a few codes into dates.', 'fix': 'Parse each format at its source, and store a typed column.'}, column, ('Holds several formats: ' ~ (pipelie_sql.stand_ins_listed(named) if ((shares | length) > 1) else pipelie_sql.parse_carnage_beside(shares)) ~ '.' ~ ''), pipelie_sql.stand_ins_all_of(pipelie_sql.parse_carnage_off_format(column, text), pipelie_sql.stand_ins_matches(column, '[0-9][-/.][0-9]{1,2}[-/.][0-9]|[0-9]:[0-9]{2}|^ *([0-9]{5}|[0-9]{8}|[0-9]{10}|[0-9]{13}) *$|[A-Za-z]{3}[-., ]+[0-9]{1,2}[a-z]{0,2}[-, ]+[0-9]{2}|[0-9][- ]?[A-Za-z]{3,9}[-, ]*[0-9]{2}')), formats=dict(pipelie_sql.parse_carnage_dates_2(shares, text)))) %}
  {% endif %}
  {% set orders = dict(pipelie_sql.parse_carnage_dates_3(text)) %}
  {% if (orders.values() | reject | list | length == 0) %}
    {% set rarer = (pipelie_sql.parse_carnage_dates_4(orders) | min(case_sensitive=true, attribute=0))[1] %}
    {% do yielded.append(pipelie_sql.stand_ins_found({'code': 'parse_carnage/mixed_formats', 'severity': 'critical', 'meaning': 'One text column holds dates, times or numbers in several formats. A parser keeps one and loses or misreads the rest. A warning where a spreadsheet turned a few codes into dates.', 'fix': 'Parse each format at its source, and store a typed column.'}, column, 'Holds both day-first and month-first dates, so those up to the 12th are ambiguous.', pipelie_sql.stand_ins_matches(column, {'number': '^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$', 'leading_zero': '^0[0-9]+$', 'day_first': '^(1[3-9]|2[0-9]|3[01])[-/.](0?[1-9]|1[0-2])[-/.][0-9]{2,4}([^0-9]|$)', 'month_first': '^(0?[1-9]|1[0-2])[-/.](1[3-9]|2[0-9]|3[01])[-/.][0-9]{2,4}([^0-9]|$)', 'no_such_day': '^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))'}[rarer]), formats=dict(pipelie_sql.parse_carnage_dates_5(orders)))) %}
  {% endif %}
  {% set unreal = pipelie_sql.text_share(text, 'no_such_day') %}
  {% if (unreal and (pipelie_sql.roles_names_time(column['name']) or (unreal < 0.2))) %}
    {% do yielded.append(pipelie_sql.stand_ins_found({'code': 'parse_carnage/unparsed', 'severity': 'critical', 'meaning': 'Most of a date column is not a date. A warning where a few values name a day that does not exist.', 'fix': 'Find what writes these values, and store a typed column.'}, column, 'Holds dates that do not exist.', pipelie_sql.stand_ins_all_of(pipelie_sql.stand_ins_matches(column, {'number': '^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$', 'leading_zero': '^0[0-9]+$', 'day_first': '^(1[3-9]|2[0-9]|3[01])[-/.](0?[1-9]|1[0-2])[-/.][0-9]{2,4}([^0-9]|$)', 'month_first': '^(0?[1-9]|1[0-2])[-/.](1[3-9]|2[0-9]|3[01])[-/.][0-9]{2,4}([^0-9]|$)', 'no_such_day': '^([0-9]{4}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))|((1[3-9]|2[0-9]|3[01])[-/.](1[3-9]|2[0-9]|3[01])|(3[2-9]|[4-9][0-9]|00)[-/.][0-9]{1,2}|[0-9]{1,2}[-/.](3[2-9]|[4-9][0-9]|00))[-/.][0-9]{4}|([0-9]{4}[-/.]0?2[-/.]3[01]|[0-9]{4}[-/.](0?[469]|11)[-/.]31|([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00)[-/.]0?2[-/.]29)|(3[01][-/.]0?2[-/.][0-9]{4}|31[-/.](0?[469]|11)[-/.][0-9]{4}|29[-/.]0?2[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|(0?2[-/.]3[01][-/.][0-9]{4}|(0?[469]|11)[-/.]31[-/.][0-9]{4}|0?2[-/.]29[-/.]([0-9]{2}([0-9][13579]|[02468][26]|[13579][048])|([0-9][13579]|[02468][26]|[13579][048])00))|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9]))))'}['no_such_day']), pipelie_sql.text_is_present(column, text)), severity=(none if ((2 * unreal) >= 1) else 'warning'))) %}
  {% endif %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_dates_1(shares, text) %}
  {% set yielded = [] %}
  {% for (form, n) in (shares | dictsort(by='value', reverse=true))[:] %}
    {% do yielded.append((form ~ ' (' ~ pipelie_sql.phrasing_percent((n / text['present'])) ~ ')' ~ '')) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_dates_2(shares, text) %}
  {% set yielded = [] %}
  {% for (form, n) in (shares | dictsort(by='value', reverse=true))[:8] %}
    {% do yielded.append([form, ((n / text['present']) | round(4))]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_dates_3(text) %}
  {% set yielded = [] %}
  {% for name in ['day_first', 'month_first'] %}
    {% do yielded.append([name, pipelie_sql.text_share(text, name)]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_dates_4(orders) %}
  {% set yielded = [] %}
  {% for name in orders %}
    {% do yielded.append([orders[name], name]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_dates_5(orders) %}
  {% set yielded = [] %}
  {% for (name, share) in orders.items() %}
    {% do yielded.append([name, (share | round(4))]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_has_off_format(subject, column, text) %}
  {% if ((pipelie_sql.parse_carnage_date_formats(text).values() | max(case_sensitive=true)) < text['present']) %}
    {% do return(true) %}
  {% endif %}
  {% if (not subject['scope']['is_sampled']) %}
    {% do return(false) %}
  {% endif %}
  {% do return((true if pipelie_sql.stand_ins_text_rows(column, text, pipelie_sql.parse_carnage_off_format(column, text)) else false)) %}
{% endmacro %}

{% macro parse_carnage_mostly_not_dates(column, text) %}
  {% set formats = pipelie_sql.shapes_temporal_formats(text['shapes']) %}
  {% if ((not pipelie_sql.roles_names_date(column['name'])) or (not formats) or (text['present'] < 10)) %}
    {% do return(none) %}
  {% endif %}
  {% set is_date = pipelie_sql.stand_ins_any_of(*pipelie_sql.parse_carnage_mostly_not_dates_1(column, formats)) %}
  {% do return(pipelie_sql.stand_ins_found({'code': 'parse_carnage/unparsed', 'severity': 'critical', 'meaning': 'Most of a date column is not a date. A warning where a few values name a day that does not exist.', 'fix': 'Find what writes these values, and store a typed column.'}, column, ('Only ' ~ pipelie_sql.phrasing_percent(((formats.values() | sum) / text['present'])) ~ ' of the values are dates.' ~ ''), pipelie_sql.stand_ins_all_of(pipelie_sql.text_is_present(column, text), pipelie_sql.stand_ins_negated(is_date)), parsed_share=(((formats.values() | sum) / text['present']) | round(4)))) %}
{% endmacro %}

{% macro parse_carnage_mostly_not_dates_1(column, formats) %}
  {% set yielded = [] %}
  {% for form in (formats | list)[:5] %}
    {% do yielded.append(pipelie_sql.stand_ins_matches(column, pipelie_sql.shapes_pattern_of(form))) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_neither(column, text, pattern) %}
  {% do return(pipelie_sql.stand_ins_all_of(pipelie_sql.stand_ins_negated(pipelie_sql.stand_ins_matches(column, pattern)), pipelie_sql.text_is_present(column, text))) %}
{% endmacro %}

{% macro parse_carnage_numbers(subject, column) %}
  {% set kept = namespace() %}
  {% set yielded = [] %}
  {% set text = pipelie_sql.stand_ins_measured(column) %}
  {% set rows = pipelie_sql.parse_carnage_numbers_rows %}
  {% if ((rows('^ *[-+]?[.]?[0-9][0-9.,]*([eE][-+]?[0-9]+)? *$', text) < (0.8 * text['present'])) or pipelie_sql.base_is_identifier(subject, column)) %}
    {% do return(yielded) %}
  {% endif %}
  {% for (severity, styles) in [['critical', {'1,5': '^ *[-+]?([0-9]+,([0-9]{1,2}|[0-9]{4,})|[0-9]{1,3}([.][0-9]{3})+,[0-9]+) *$', '1.5': '^ *[-+]?([0-9]*[.]([0-9]{1,2}|[0-9]{4,})|[0-9]{1,3}(,[0-9]{3})+[.][0-9]+) *$'}], ['warning', {'1,000': '^ *[-+]?[0-9]{1,3}(,[0-9]{3})+([.][0-9]+)? *$', '1000': '^ *[-+]?[0-9]{4,}([.][0-9]+)? *$'}]] %}
    {% set kept.shares = dict(pipelie_sql.parse_carnage_numbers_1(rows, styles, text)) %}
    {% if (kept.shares.values() | reject | list | length == 0) %}
      {% set kept.named = pipelie_sql.parse_carnage_numbers_2(kept.shares) %}
      {% do yielded.append(pipelie_sql.stand_ins_found({'code': 'parse_carnage/mixed_formats', 'severity': 'critical', 'meaning': 'One text column holds dates, times or numbers in several formats. A parser keeps one and loses or misreads the rest. A warning where a spreadsheet turned a few codes into dates.', 'fix': 'Parse each format at its source, and store a typed column.'}, column, ('Holds numbers written both as ' ~ ' and as '.join(kept.named) ~ '.' ~ ''), pipelie_sql.stand_ins_matches(column, styles[(pipelie_sql.parse_carnage_numbers_3(kept.shares) | min(case_sensitive=true, attribute=0))[1]]), severity=severity, formats=dict(pipelie_sql.parse_carnage_numbers_4(kept.shares)))) %}
      {% do return(yielded) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_numbers_1(rows, styles, text) %}
  {% set yielded = [] %}
  {% for (style, pattern) in styles.items() %}
    {% do yielded.append([style, (rows(pattern, text) / ([text['present'], 1] | max(case_sensitive=true)))]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_numbers_2(shares) %}
  {% set yielded = [] %}
  {% for (style, share) in shares.items() %}
    {% do yielded.append((style ~ ' (' ~ pipelie_sql.phrasing_percent(share) ~ ')' ~ '')) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_numbers_3(shares) %}
  {% set yielded = [] %}
  {% for style in shares %}
    {% do yielded.append([shares[style], style]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_numbers_4(shares) %}
  {% set yielded = [] %}
  {% for (style, share) in shares.items() %}
    {% do yielded.append([style, (share | round(4))]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_numbers_rows(pattern, text) %}
  {% do return((pipelie_sql.parse_carnage_numbers_rows_1(pattern, text) | sum)) %}
{% endmacro %}

{% macro parse_carnage_numbers_rows_1(pattern, text) %}
  {% set yielded = [] %}
  {% for (shape, n) in text['shapes'].items() %}
    {% if modules.re.search(pattern, shape) %}
      {% do yielded.append(n) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro parse_carnage_off_format(column, text) %}
  {% set unpacked4 = (pipelie_sql.parse_carnage_date_formats(text) | dictsort(by='value', reverse=true))[:1] %}
  {% set unpacked5 = unpacked4[0] %}
  {% set main = unpacked5[0] %}
  {% set _ = unpacked5[1] %}
  {% do return(pipelie_sql.parse_carnage_neither(column, text, pipelie_sql.shapes_pattern_of(main))) %}
{% endmacro %}

{% macro parse_carnage_spreadsheet_dates(column, text) %}
  {% set rows = (pipelie_sql.parse_carnage_spreadsheet_dates_1(text) | sum) %}
  {% if ((rows < 2) or (rows > (0.2 * text['present']))) %}
    {% do return(none) %}
  {% endif %}
  {% do return(pipelie_sql.stand_ins_found({'code': 'parse_carnage/mixed_formats', 'severity': 'critical', 'meaning': 'One text column holds dates, times or numbers in several formats. A parser keeps one and loses or misreads the rest. A warning where a spreadsheet turned a few codes into dates.', 'fix': 'Parse each format at its source, and store a typed column.'}, column, 'A spreadsheet has turned some values into dates, such as 7-Jan for 1-7.', pipelie_sql.stand_ins_matches(column, '^([0-9]{1,2}-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)|(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-[0-9]{2})$'), severity='warning', fix='Export the column again from its source, as text.')) %}
{% endmacro %}

{% macro parse_carnage_spreadsheet_dates_1(text) %}
  {% set yielded = [] %}
  {% for (shape, n) in text['shapes'].items() %}
    {% if modules.re.fullmatch('99?-M|M-99', shape) %}
      {% do yielded.append(n) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro phrasing_percent(share) %}
  {% if (0 < share < 0.0001) %}
    {% do return('under 0.01%') %}
  {% endif %}
  {% if (0.9995 < share < 1) %}
    {% do return('over 99.9%') %}
  {% endif %}
  {% do return(((('{:' ~ ('.2g' ~ '') ~ '}').format((100 * share)) ~ '%' ~ '') if (share < 0.1) else (('{:' ~ ('.1f' ~ '') ~ '}').format((100 * share)) ~ '%' ~ '').replace('.0%', '%'))) %}
{% endmacro %}

{% macro roles_is_identifier(name) %}
  {% set parts = pipelie_sql.roles_words(name) %}
  {% if (not parts) %}
    {% do return(false) %}
  {% endif %}
  {% if (pipelie_sql.roles_suggests(name, set(['fax', 'iban', 'imei', 'msisdn', 'passport', 'phone', 'ssn', 'tel', 'telephone'])) and (not pipelie_sql.roles_suggests(name, set(['amount', 'balance', 'cost', 'distance', 'duration', 'height', 'income', 'measure', 'measurement', 'metric', 'price', 'profit', 'qty', 'quantity', 'rate', 'ratio', 'reading', 'revenue', 'salary', 'sales', 'temperature', 'total', 'value', 'weight']).union(set(['amount', 'balance', 'benefit', 'bonus', 'charge', 'charges', 'claim', 'claims', 'commission', 'cost', 'count', 'credit', 'days', 'debit', 'debt', 'delay', 'deposit', 'discount', 'donation', 'duration', 'earnings', 'expenditure', 'fee', 'fees', 'frac', 'freight', 'gain', 'hours', 'income', 'interest', 'loan', 'loss', 'minutes', 'mortgage', 'n', 'num', 'number', 'overtime', 'paid', 'pay', 'payout', 'pct', 'percent', 'precip', 'precipitation', 'qty', 'quantity', 'rain', 'rainfall', 'rate', 'refund', 'revenue', 'sales', 'share', 'shipping', 'snow', 'speed', 'spend', 'spending', 'tax', 'tip', 'toll', 'tolls', 'total', 'usage', 'wage', 'wages', 'wind']))))) %}
    {% do return(true) %}
  {% endif %}
  {% set run_together = (modules.re.search('(?<![aeiou])id$', parts[(-1)]) and (parts[(-1)] not in set(['acid', 'bid', 'covid', 'grid', 'humid', 'hybrid', 'invalid', 'kid', 'lid', 'lipid', 'mid', 'morbid', 'rapid', 'solid', 'valid']))) %}
  {% do return(((parts[(-1)] in set(['account', 'card', 'cd', 'code', 'codes', 'ean', 'fax', 'fips', 'fk', 'gtin', 'guid', 'hash', 'iban', 'id', 'ids', 'idx', 'imei', 'isbn', 'key', 'mobile', 'msisdn', 'no', 'npi', 'nr', 'num', 'number', 'phone', 'pk', 'postal', 'postcode', 'ref', 'rowid', 'rownames', 'rownum', 'seq', 'sequence', 'serial', 'sk', 'sku', 'ssn', 'token', 'upc', 'uuid', 'zip', 'zipcode'])) or (parts[0] == 'id') or (parts == ['index']) or (true if run_together else false))) %}
{% endmacro %}

{% macro roles_names_date(name) %}
  {% set parts = pipelie_sql.roles_words(name) %}
  {% do return(((true if parts else false) and ((parts[(-1)] in ['date', 'datetime', 'timestamp', 'dob', 'dt', 'at']) or (parts[0] == 'date')))) %}
{% endmacro %}

{% macro roles_names_time(name) %}
  {% set parts = pipelie_sql.roles_words(name) %}
  {% if ((not parts) or ('per' in parts)) %}
    {% do return(false) %}
  {% endif %}
  {% if (parts[(-1)] in set(['at', 'created', 'date', 'datetime', 'dob', 'dt', 'epoch', 'on', 'time', 'timestamp', 'ts', 'updated'])) %}
    {% do return(true) %}
  {% endif %}
  {% do return((((parts[(-1)] in set(['at', 'born', 'clock', 'created', 'date', 'dates', 'datetime', 'day', 'days', 'dob', 'dt', 'end', 'epoch', 'expires', 'expiry', 'hour', 'hours', 'millis', 'minute', 'modified', 'month', 'months', 'ms', 'on', 'period', 'quarter', 'sec', 'second', 'seconds', 'since', 'start', 'time', 'times', 'timestamp', 'ts', 'unix', 'unixtime', 'until', 'updated', 'utc', 'week', 'when', 'year', 'years', 'yr'])) or (parts[0] in (set(['at', 'born', 'clock', 'created', 'date', 'dates', 'datetime', 'day', 'days', 'dob', 'dt', 'end', 'epoch', 'expires', 'expiry', 'hour', 'hours', 'millis', 'minute', 'modified', 'month', 'months', 'ms', 'on', 'period', 'quarter', 'sec', 'second', 'seconds', 'since', 'start', 'time', 'times', 'timestamp', 'ts', 'unix', 'unixtime', 'until', 'updated', 'utc', 'week', 'when', 'year', 'years', 'yr']) - set(['at', 'on'])))) and (not pipelie_sql.roles_suggests(name, set(['amount', 'balance', 'cost', 'distance', 'duration', 'height', 'income', 'measure', 'measurement', 'metric', 'price', 'profit', 'qty', 'quantity', 'rate', 'ratio', 'reading', 'revenue', 'salary', 'sales', 'temperature', 'total', 'value', 'weight']))))) %}
{% endmacro %}

{% macro roles_promises_score(name) %}
  {% set is_other = (pipelie_sql.roles_is_identifier(name) or pipelie_sql.roles_names_time(name) or pipelie_sql.roles_suggests(name, set(['decile', 'percentile', 'position', 'quantile', 'rank', 'ranking']))) %}
  {% do return((pipelie_sql.roles_suggests(name, set(['affinity', 'anomaly', 'confidence', 'cosine', 'likelihood', 'prediction', 'priority', 'prob', 'probability', 'propensity', 'rating', 'relevance', 'risk', 'score', 'scores', 'sentiment', 'similarity'])) and (not is_other))) %}
{% endmacro %}

{% macro roles_suggests(name, role) %}
  {% do return((not role.isdisjoint(pipelie_sql.roles_words(name)))) %}
{% endmacro %}

{% macro roles_words(name) %}
  {% set spaced = modules.re.sub('(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})', ' ', name) %}
  {% do return((modules.re.findall('[^\\W\\d_]+', spaced.lower()) | list)) %}
{% endmacro %}

{% macro rules_duplicates(model, subject) %}
  {% set yielded = [] %}
  {% if model['is_capped'] %}
    {% do yielded.append(pipelie_sql.stand_ins_not_checked(none, 'duplicate_rows', 'duplicates were not counted')) %}
    {% do return(yielded) %}
  {% endif %}
  {% set leading = pipelie_sql.rules_duplicates_1(model) %}
  {% set witness = (subject['key'] or pipelie_sql.rules_duplicates_2(leading)) %}
  {% if ((model['rows'] < 2) or (witness and (not pipelie_sql.rules_may_repeat(model, witness)))) %}
    {% do return(yielded) %}
  {% endif %}
  {% set keys = (pipelie_sql.rules_surplus(model, subject['key']) if subject['key'] else 0) %}
  {% set rows = (pipelie_sql.rules_surplus(model, model['columns']) if pipelie_sql.rules_may_repeat(model, model['columns']) else 0) %}
  {% do yielded.extend(pipelie_sql.duplicate_rows_judge(subject, keys, rows)) %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_duplicates_1(model) %}
  {% set yielded = [] %}
  {% for column in model['columns'][:1] %}
    {% if (column['kind'] != 'struct') %}
      {% do yielded.append(column) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_duplicates_2(leading) %}
  {% set yielded = [] %}
  {% for c in leading %}
    {% if pipelie_sql.roles_is_identifier(c['name']) %}
      {% do yielded.append(c) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_epoch(model, column) %}
  {% set yielded = [] %}
  {% set unpacked4 = pipelie_sql.ask(model, 'bulk', column)[0][0] %}
  {% set distinct = unpacked4[0] %}
  {% set low = unpacked4[1] %}
  {% set high = unpacked4[2] %}
  {% if ((distinct | int) < 5) %}
    {% do return(yielded) %}
  {% endif %}
  {% set unit = pipelie_sql.clock_in_disguise_epoch_unit(column, (low | float), (high | float), now=0) %}
  {% if unit %}
    {% set rows = pipelie_sql.rules_filled(model, column) %}
    {% do yielded.append(pipelie_sql.clock_in_disguise_clock_finding({'code': 'clock_in_disguise/epoch', 'severity': 'warning', 'meaning': 'A score or measure holds Unix times, so ranking by it ranks by time. Critical where the name promises a score.', 'fix': 'Find what should compute this column. Until then, do not rank or threshold by it.'}, column, '', rows, unit=unit)) %}
  {% endif %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_filled(model, column) %}
  {% do return(pipelie_sql.rules_rows_where(model, column['is_filled'])) %}
{% endmacro %}

{% macro rules_find(model, name) %}
  {% set exact = pipelie_sql.rules_find_1(model, name) %}
  {% set alike = (exact or pipelie_sql.rules_find_2(model, name)) %}
  {% do return((alike[0] if ((alike | length) == 1) else none)) %}
{% endmacro %}

{% macro rules_find_1(model, name) %}
  {% set yielded = [] %}
  {% for column in model['columns'] %}
    {% if (column['name'] == name) %}
      {% do yielded.append(column) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_find_2(model, name) %}
  {% set yielded = [] %}
  {% for column in model['columns'] %}
    {% if (column['name'].lower() == name.lower()) %}
      {% do yielded.append(column) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_is_accepted(finding) %}
  {% set unpacked4 = [pipelie_sql.acceptance(finding['fingerprint']), pipelie_sql.constants()['weights'], finding['evidence']] %}
  {% set line = unpacked4[0] %}
  {% set weights = unpacked4[1] %}
  {% set now = unpacked4[2] %}
  {% if ((not line) or (weights[line['severity']] < weights[finding['severity']])) %}
    {% do return(false) %}
  {% endif %}
  {% if (not (now.get('rows') and line.get('rows'))) %}
    {% do return(true) %}
  {% endif %}
  {% do return((not pipelie_sql.size_has_grown(now['rows'], now.get('share'), line['rows'], line.get('share'), 1.5))) %}
{% endmacro %}

{% macro rules_is_named_in(where, column) %}
  {% do return((true if modules.re.search(('(?<!\\w)' ~ modules.re.escape(column['name'].lower()) ~ '(?!\\w)' ~ ''), where) else false)) %}
{% endmacro %}

{% macro rules_may_be_misformatted(model, column) %}
  {% set screened = column['screened'] %}
  {% if screened['misformatted'] %}
    {% do return(true) %}
  {% endif %}
  {% if (model['rows'] <= 1000) %}
    {% do return((screened['date_like'] and screened['not_iso'])) %}
  {% endif %}
  {% if ((not screened['date_like']) and (screened['present'] > (1000 / 10))) %}
    {% do return(false) %}
  {% endif %}
  {% set values = pipelie_sql.fill('first_values', dict(column, source=model['source'], rows=1000)) %}
  {% do return(pipelie_sql.shapes_temporal_formats(pipelie_sql.rules_shapes(model, dict(column, source=values))['shapes'])) %}
{% endmacro %}

{% macro rules_may_repeat(model, columns) %}
  {% set holes = dict(columns[0], values=', '.join(pipelie_sql.rules_may_repeat_1(columns))) %}
  {% do return(pipelie_sql.rules_number(model, (columns[0]['repeats'] if ((columns | length) == 1) else 'repeats'), holes)) %}
{% endmacro %}

{% macro rules_may_repeat_1(columns) %}
  {% set yielded = [] %}
  {% for column in columns %}
    {% do yielded.append(column['value']) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_number(model, statement, holes) %}
  {% do return((pipelie_sql.ask(model, statement, holes)[0][0][0] | int)) %}
{% endmacro %}

{% macro rules_outcomes(model) %}
  {% set kept = namespace() %}
  {% set yielded = [] %}
  {% set key = pipelie_sql.rules_outcomes_1(model) %}
  {% set missing = pipelie_sql.rules_outcomes_2(model) %}
  {% if (missing and model['settings']['key_is_stated']) %}
    {% do yielded.append(pipelie_sql.stand_ins_found({'code': 'duplicate_rows/key_missing', 'severity': 'critical', 'meaning': 'The key names a column that the table does not have.', 'fix': 'Correct the key, or find where the column was renamed or dropped.'}, ', '.join(missing), '')) %}
  {% endif %}
  {% if (missing or (model['settings']['key_may_be_null'] and (pipelie_sql.rules_filled(model, key[0]) < model['rows']))) %}
    {% set key = [] %}
  {% endif %}
  {% set where = (model['settings']['where'] or '').lower() %}
  {% set subject = dict(key=key, rows=model['rows'], table=dict(columns=model['columns'], unreadable={}), scope=dict(is_sampled=false), filtered=(pipelie_sql.rules_outcomes_3(model, where) if where else [])) %}
  {% do yielded.extend(pipelie_sql.rules_duplicates(model, subject)) %}
  {% for column in model['watched'] %}
    {% if (not column['screened']['filled']) %}
      {% set kept.filled = (pipelie_sql.rules_filled(model, column) if (model['rows'] > model['first_rows']) else 0) %}
      {% do yielded.extend(pipelie_sql.degenerate_all_null(subject, pipelie_sql.rules_with(column, kept.filled))) %}
    {% endif %}
    {% if column['screened'].get('placeholders') %}
      {% do yielded.extend(pipelie_sql.rules_placeholders(model, column)) %}
    {% endif %}
    {% if ((column['kind'] == 'text') and pipelie_sql.rules_may_be_misformatted(model, column)) %}
      {% set kept.shaped = pipelie_sql.rules_with(column, pipelie_sql.rules_shapes(model, column)) %}
      {% do yielded.extend(pipelie_sql.parse_carnage_dates(subject, kept.shaped)) %}
      {% do yielded.extend(pipelie_sql.parse_carnage_numbers(subject, kept.shaped)) %}
    {% endif %}
    {% if (column['screened'].get('epoch_like') and (column not in key)) %}
      {% do yielded.extend(pipelie_sql.rules_epoch(model, column)) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_outcomes_1(model) %}
  {% set yielded = [] %}
  {% for name in model['settings']['key'] %}
    {% do yielded.append(pipelie_sql.rules_find(model, name)) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_outcomes_2(model) %}
  {% set yielded = [] %}
  {% for name in model['settings']['key'] %}
    {% if (not pipelie_sql.rules_find(model, name)) %}
      {% do yielded.append(name) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_outcomes_3(model, where) %}
  {% set yielded = [] %}
  {% for c in model['columns'] %}
    {% if pipelie_sql.rules_is_named_in(where, c) %}
      {% do yielded.append(c['name']) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_placeholders(model, column) %}
  {% set yielded = [] %}
  {% set most = column['screened']['placeholders'] %}
  {% set at_worst = pipelie_sql.stand_ins_found({'code': 'placeholders/text', 'severity': 'warning', 'meaning': 'Text such as N/A, null, \\N, ? or a blank, or a nil UUID, stands where a value is missing. Null counts miss it, and it becomes a category of its own.', 'fix': 'Load these as NULL, for example with NULLIF.'}, column, '', rows=most, share=(most / model['first_rows'])) %}
  {% if (pipelie_sql.findings_is_ignored(at_worst, model['settings']['ignore']) or pipelie_sql.rules_is_accepted(at_worst)) %}
    {% do return(yielded) %}
  {% endif %}
  {% set common = pipelie_sql.base_common_count(dict(sample_rows=model['first_rows'])) %}
  {% set holes = dict(column, source=pipelie_sql.first(model, model['first_rows']), common=common) %}
  {% set spellings = pipelie_sql.absent_placeholder_text(column, pipelie_sql.rules_text(pipelie_sql.ask(model, 'survey', holes))) %}
  {% if spellings %}
    {% set rows = ((spellings.values() | sum) if (model['first_rows'] == model['rows']) else none) %}
    {% set at_fault = pipelie_sql.stand_ins_one_of(column['text'], spellings) %}
    {% do yielded.append(pipelie_sql.stand_ins_found({'code': 'placeholders/text', 'severity': 'warning', 'meaning': 'Text such as N/A, null, \\N, ? or a blank, or a nil UUID, stands where a value is missing. Null counts miss it, and it becomes a category of its own.', 'fix': 'Load these as NULL, for example with NULLIF.'}, column, '', at_fault, values=(spellings | list), rows=rows)) %}
  {% endif %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_rows_where(model, predicate) %}
  {% do return(pipelie_sql.rules_number(model, 'rows_where', {'predicate': predicate})) %}
{% endmacro %}

{% macro rules_screens(model, column) %}
  {% set yielded = [] %}
  {% do yielded.append(['filled', model['first_rows']]) %}
  {% if (column['kind'] == 'text') %}
    {% do yielded.append(['placeholders', model['first_rows']]) %}
    {% do yielded.append(['misformatted', model['first_rows']]) %}
    {% do yielded.append(['date_like', 1000]) %}
    {% do yielded.append([('present' if (model['rows'] > 1000) else 'not_iso'), 1000]) %}
  {% endif %}
  {% if ((column['kind'] in set(['decimal', 'float', 'integer'])) and pipelie_sql.roles_promises_score(column['name'])) %}
    {% do yielded.append(['epoch_like', model['first_rows']]) %}
  {% endif %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_shapes(model, holes) %}
  {% set records = (pipelie_sql.ask(model, 'shapes', holes).get(0, []) | sort(case_sensitive=true)) %}
  {% set present = pipelie_sql.rules_shapes_1(records) %}
  {% do return(dict(placeholders=pipelie_sql.rules_shapes_2(records), shapes=dict(pipelie_sql.rules_shapes_3(present)), present=((present[0][4] | int) if present else 0), marks=dict(pipelie_sql.rules_shapes_4(present)))) %}
{% endmacro %}

{% macro rules_shapes_1(records) %}
  {% set yielded = [] %}
  {% for record in records %}
    {% if (not record[0]) %}
      {% do yielded.append(record) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_shapes_2(records) %}
  {% set yielded = [] %}
  {% for record in records %}
    {% if record[0] %}
      {% do yielded.append(record[2]) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_shapes_3(present) %}
  {% set yielded = [] %}
  {% for record in present %}
    {% do yielded.append([record[2], (record[3] | int)]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_shapes_4(present) %}
  {% set yielded = [] %}
  {% for at in range((['day_first', 'month_first', 'no_such_day'] | length)) %}
    {% do yielded.append([['day_first', 'month_first', 'no_such_day'][at], dict(rows=(pipelie_sql.rules_shapes_4_1(at, present) | sum))]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_shapes_4_1(at, present) %}
  {% set yielded = [] %}
  {% for record in present %}
    {% do yielded.append(record[(5 + at)]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_surplus(model, columns) %}
  {% do return(pipelie_sql.rules_number(model, 'surplus', {'values': ', '.join(pipelie_sql.stand_ins_identity(columns))})) %}
{% endmacro %}

{% macro rules_tally(records) %}
  {% do return(dict(rows=(pipelie_sql.rules_tally_1(records) | sum), labels=(pipelie_sql.rules_tally_2(records) | sum))) %}
{% endmacro %}

{% macro rules_tally_1(records) %}
  {% set yielded = [] %}
  {% for r in records %}
    {% do yielded.append(r[2]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_tally_2(records) %}
  {% set yielded = [] %}
  {% for r in records %}
    {% do yielded.append(r[3]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_text(parts) %}
  {% if (not parts) %}
    {% do return(dict(placeholders={})) %}
  {% endif %}
  {% set unpacked4 = [parts[0][0], parts.get(4, [])] %}
  {% set totals = unpacked4[0] %}
  {% set marks = unpacked4[1] %}
  {% set absent = dict(pipelie_sql.rules_text_1(parts)) %}
  {% do return(dict(filled=(totals[1] | int), distinct=(totals[2] | int), mean_length=(totals[3] / totals[1]), top=(totals[4] | int), is_category=(true if totals[5] else false), label_counts=dict(zip({'any': '^', 'signed': '[+]', 'us_state': '^(ak|al|ar|az|ca|co|ct|dc|de|fl|ga|hi|ia|id|il|in|ks|ky|la|ma|md|me|mi|mn|mo|ms|mt|nc|nd|ne|nh|nj|nm|nv|ny|oh|ok|or|pa|pr|ri|sc|sd|tn|tx|ut|va|vt|wa|wi|wv|wy)$', 'region': '^(af|anz|apac|as|asia|emea|eu|europe|latam|oc|sa)$'}, pipelie_sql.rules_text_2(parts))), placeholders=absent, present=((totals[1] | int) - (absent.values() | sum)), shapes=dict(pipelie_sql.rules_text_3(parts)), lengths=dict(pipelie_sql.rules_text_4(parts)), marks=dict(pipelie_sql.rules_text_5(marks)))) %}
{% endmacro %}

{% macro rules_text_1(parts) %}
  {% set yielded = [] %}
  {% for row in (parts.get(1, []) | sort(case_sensitive=true)) %}
    {% do yielded.append([row[1], (row[2] | int)]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_text_2(parts) %}
  {% set yielded = [] %}
  {% for n in parts[5][0] %}
    {% do yielded.append((n | int)) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_text_3(parts) %}
  {% set yielded = [] %}
  {% for row in parts.get(2, []) %}
    {% do yielded.append([row[1], (row[2] | int)]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_text_4(parts) %}
  {% set yielded = [] %}
  {% for row in parts.get(3, []) %}
    {% do yielded.append([(row[1] | int), pipelie_sql.rules_tally([row])]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_text_5(marks) %}
  {% set yielded = [] %}
  {% for place in range((['number', 'leading_zero', 'day_first', 'month_first', 'no_such_day', 'mojibake', 'markup', 'invisible', 'spaced', 'ellipsis'] | length)) %}
    {% do yielded.append([['number', 'leading_zero', 'day_first', 'month_first', 'no_such_day', 'mojibake', 'markup', 'invisible', 'spaced', 'ellipsis'][place], pipelie_sql.rules_tally(pipelie_sql.rules_text_5_1(marks, place))]) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_text_5_1(marks, place) %}
  {% set yielded = [] %}
  {% for row in marks %}
    {% if (((row[1] | int) // (2 ** place)) % 2) %}
      {% do yielded.append(row) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro rules_with(column, measured) %}
  {% do return(dict(column, measured=measured)) %}
{% endmacro %}

{% macro settings_column_names(value) %}
  {% set listed = (value if (value is sequence and value is not string and value is not mapping) else [value]) %}
  {% set is_plain = (pipelie_sql.settings_column_names_1(listed) | reject | list | length == 0) %}
  {% do return((pipelie_sql.settings_names(listed) if is_plain else [])) %}
{% endmacro %}

{% macro settings_column_names_1(listed) %}
  {% set yielded = [] %}
  {% for name in listed %}
    {% do yielded.append(modules.re.fullmatch('\\w+|"[^"]+"|`[^`]+`', ((name or '') | string))) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro settings_given(node) %}
  {% set meta = dict((node.get('meta') or {})) %}
  {% do meta.update(((node.get('config') or {}).get('meta') or {})) %}
  {% do return(dict(pipelie_sql.settings_given_1(meta))) %}
{% endmacro %}

{% macro settings_given_1(meta) %}
  {% set yielded = [] %}
  {% for (name, v) in meta.items() %}
    {% if (name | string).startswith('pipelie_') %}
      {% do yielded.append([name[('pipelie_' | length):], v]) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro settings_is_binding(test) %}
  {% set config = test['config'] %}
  {% set is_lenient = (config.get('error_if', '!= 0').replace(' ', '') not in ['!=0', '>0']) %}
  {% set is_error = ((config.get('severity', 'error') | string).lower() == 'error') %}
  {% set is_generic = (true if test.get('test_metadata') else false) %}
  {% do return((is_generic and is_error and (not is_lenient) and (not config.get('where')))) %}
{% endmacro %}

{% macro settings_mode_of(value) %}
  {% set mode = ('fail' if (value == none) else (value | string).strip().lower()) %}
  {% do return({'false': 'off', 'true': 'fail', 'on': 'fail'}.get(mode, mode)) %}
{% endmacro %}

{% macro settings_names(value) %}
  {% set listed = (value.split(',') if (value is string) else value) %}
  {% do return(pipelie_sql.settings_names_1(listed)) %}
{% endmacro %}

{% macro settings_names_1(listed) %}
  {% set yielded = [] %}
  {% for name in listed %}
    {% if name.strip() %}
      {% do yielded.append(modules.re.sub('^(["`])(.+)\\1$', '\\2', name.strip())) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro settings_primary_key(node) %}
  {% for constraint in (node.get('constraints') or []) %}
    {% if ((constraint['type'] == 'primary_key') and constraint.get('columns')) %}
      {% do return(pipelie_sql.settings_names(constraint['columns'])) %}
    {% endif %}
  {% endfor %}
  {% do return(pipelie_sql.settings_primary_key_1(node)) %}
{% endmacro %}

{% macro settings_primary_key_1(node) %}
  {% set yielded = [] %}
  {% for (name, column) in node['columns'].items() %}
    {% if (pipelie_sql.settings_primary_key_1_1(column) | select | list | length > 0) %}
      {% do yielded.append(name) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro settings_primary_key_1_1(column) %}
  {% set yielded = [] %}
  {% for c in (column.get('constraints') or []) %}
    {% do yielded.append((c['type'] == 'primary_key')) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro settings_problem(given) %}
  {% set kept = namespace() %}
  {% for (name, value) in given.items() %}
    {% if (name not in ['mode', 'key', 'ignore', 'views', 'where', 'target', 'time_column', 'rows', 'max_rows', 'max_bytes']) %}
      {% do return(('There is no setting ' ~ 'pipelie_' ~ name ~ '. Use ' ~ 'pipelie_' ~ ' and: ' ~ ', '.join(['mode', 'key', 'ignore', 'views', 'where', 'target', 'time_column', 'rows', 'max_rows', 'max_bytes']) ~ '.' ~ '')) %}
    {% endif %}
    {% if (value == none) %}
      {% continue %}
    {% endif %}
    {% set kept.wrong = ('pipelie_' ~ name ~ ' is ' ~ ('{!r:' ~ '' ~ '}').format(value) ~ ', and must be' ~ '') %}
    {% if ((name == 'mode') and (pipelie_sql.settings_mode_of(value) not in ['fail', 'warn', 'off'])) %}
      {% do return((kept.wrong ~ ' one of ' ~ ', '.join(['fail', 'warn', 'off']) ~ '.' ~ '')) %}
    {% endif %}
    {% if ((name in ['rows', 'max_rows', 'max_bytes']) and (not ((value is integer) and (value >= 0)))) %}
      {% do return((kept.wrong ~ ' a whole number, or 0 for no limit.' ~ '')) %}
    {% endif %}
    {% if ((name in ['where', 'target', 'time_column']) and (not (value is string))) %}
      {% do return((kept.wrong ~ ' text.' ~ '')) %}
    {% endif %}
    {% set kept.is_texts = ((value is sequence and value is not string and value is not mapping) and (pipelie_sql.settings_problem_1(value) | reject | list | length == 0)) %}
    {% if ((name in ['key', 'ignore']) and (not ((value is string) or kept.is_texts))) %}
      {% do return((kept.wrong ~ ' text or a list of texts.' ~ '')) %}
    {% endif %}
  {% endfor %}
  {% do return(none) %}
{% endmacro %}

{% macro settings_problem_1(value) %}
  {% set yielded = [] %}
  {% for member in value %}
    {% do yielded.append((member is string)) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro settings_read(node, tests) %}
  {% set unpacked4 = [pipelie_sql.settings_given(node), node['config']] %}
  {% set given = unpacked4[0] %}
  {% set config = unpacked4[1] %}
  {% set unwatched = pipelie_sql.settings_read_1(node) %}
  {% if (node['resource_type'] == 'snapshot') %}
    {% set renamed = (config.get('snapshot_meta_column_names') or {}) %}
    {% set unwatched = (unwatched + pipelie_sql.settings_read_2(renamed)) %}
    {% set unwatched = (unwatched + [(renamed.get('dbt_is_deleted') or 'dbt_is_deleted')]) %}
  {% endif %}
  {% set problem = pipelie_sql.settings_problem(given) %}
  {% set given = ({} if problem else given) %}
  {% set ignore = (given.get('ignore') or []) %}
  {% set stated = (pipelie_sql.settings_names((given.get('key') or [])) or pipelie_sql.settings_primary_key(node)) %}
  {% set tested = pipelie_sql.settings_tested_key(tests) %}
  {% do return(dict(problem=problem, mode=pipelie_sql.settings_mode_of(given.get('mode')), is_view=(config['materialized'] in ['view', 'materialized_view', 'dynamic_table']), views=(true if given.get('views') else false), key=(stated or tested[0]), key_is_stated=(true if stated else false), key_may_be_null=((not stated) and tested[1]), ignore=([ignore] if (ignore is string) else ignore), unwatched=pipelie_sql.settings_read_3(unwatched), where=given.get('where'), target=given.get('target'), time_column=(given.get('time_column') or ''.join(pipelie_sql.settings_column_names(config.get('event_time')))), rows=given.get('rows'), max_rows=given.get('max_rows'), max_bytes=given.get('max_bytes'))) %}
{% endmacro %}

{% macro settings_read_1(node) %}
  {% set yielded = [] %}
  {% for (name, column) in node['columns'].items() %}
    {% if (pipelie_sql.settings_mode_of(pipelie_sql.settings_given(column).get('mode')) == 'off') %}
      {% do yielded.append(name) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro settings_read_2(renamed) %}
  {% set yielded = [] %}
  {% for name in ['dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to'] %}
    {% do yielded.append((renamed.get(name) or name)) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro settings_read_3(unwatched) %}
  {% set yielded = [] %}
  {% for name in unwatched %}
    {% do yielded.append(name.lower()) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro settings_tested_key(tests) %}
  {% set kept = namespace() %}
  {% set promised = {} %}
  {% for test in tests %}
    {% if pipelie_sql.settings_is_binding(test) %}
      {% set kept.given = test['test_metadata']['kwargs'] %}
      {% set kept.names = pipelie_sql.settings_column_names((kept.given.get('combination_of_columns') or kept.given.get('column_name'))) %}
      {% if kept.names %}
        {% do promised.setdefault(test['test_metadata']['name'], []).append(kept.names) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {% set unique = (promised.get('unique', []) | sort(case_sensitive=true)) %}
  {% set kept.strict = pipelie_sql.settings_tested_key_1(promised, unique) %}
  {% set kept.strict = pipelie_sql.jinja_forms_plus(kept.strict, (promised.get('unique_combination_of_columns', []) | sort(case_sensitive=true))) %}
  {% do return(([kept.strict[0], false] if kept.strict else ([unique[0], true] if unique else [[], false]))) %}
{% endmacro %}

{% macro settings_tested_key_1(promised, unique) %}
  {% set yielded = [] %}
  {% for names in unique %}
    {% if (names in promised.get('not_null', [])) %}
      {% do yielded.append(names) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro shapes_describe(form) %}
  {% set kept = namespace(form=form) %}
  {% for (old, new) in [['9999([-/.])9[-/.]9', 'yyyy\\1mm\\1dd'], ['(?<!9)9999(?!9)', 'yyyy'], ['a9:', 'T9:'], ['9:9:9', 'hh:mm:ss'], ['9:9', 'hh:mm'], ['(?<=hh:mm) ?a[.]a[.]?|(?<=:mm|:ss) a$', ' AM'], ['(?<!A)M', 'Mon'], ['9', 'n'], ['Z', '+zone']] %}
    {% set kept.form = modules.re.sub(old, new, kept.form) %}
  {% endfor %}
  {% do return(kept.form) %}
{% endmacro %}

{% macro shapes_format_of(shape) %}
  {% set shape = modules.re.sub('(?<=:99)[.,]9+', '', shape.strip()) %}
  {% set shape = modules.re.sub('(?<=9:99)( ?)[-+]99(:?99)?$', '\\1Z', shape) %}
  {% set shape = modules.re.sub('^(9999-99-99.99:99:99)a$', '\\1Z', shape) %}
  {% do return(modules.re.sub('(?<!9)99(?!9)', '9', shape)) %}
{% endmacro %}

{% macro shapes_formats(shapes) %}
  {% set counts = dict([]) %}
  {% for (shape, rows) in shapes.items() %}
    {% do counts.update({pipelie_sql.shapes_format_of(shape): counts.get(pipelie_sql.shapes_format_of(shape), 0) + rows}) %}
  {% endfor %}
  {% do return(counts) %}
{% endmacro %}

{% macro shapes_pattern_of(form) %}
  {% set piece = pipelie_sql.shapes_pattern_of_piece %}
  {% do return(('^ *' ~ modules.re.sub(':9(?!9)|9+|[aM]+|.', piece, form) ~ ' *$' ~ '')) %}
{% endmacro %}

{% macro shapes_pattern_of_piece(match) %}
  {% set text = match[0] %}
  {% if (text == ':9') %}
    {% do return((':[0-9]{1,2}' + '([.,][0-9]+)?')) %}
  {% endif %}
  {% if (text[0] == '9') %}
    {% do return(('[0-9]{1,2}' if (text == '9') else ('[0-9]{' ~ (text | length) ~ '}' ~ ''))) %}
  {% endif %}
  {% if (text[0] in 'aM') %}
    {% do return(('[^ -@[-`{-~\u20ac\xa3\xa5\xb0]' ~ '+' ~ '')) %}
  {% endif %}
  {% do return(('([zZ]|[-+][0-9]{2}(:?[0-9]{2})?)' if (text == 'Z') else ('.' if (text in '\\^[]') else ('[' ~ text ~ ']' ~ '')))) %}
{% endmacro %}

{% macro shapes_temporal_formats(shapes) %}
  {% set clocks = dict(pipelie_sql.shapes_temporal_formats_1(shapes)) %}
  {% do return(dict(dict(pipelie_sql.shapes_temporal_formats_2(clocks)))) %}
{% endmacro %}

{% macro shapes_temporal_formats_1(shapes) %}
  {% set yielded = [] %}
  {% for (shape, n) in shapes.items() %}
    {% if (not modules.re.search(':9(?!9)', shape)) %}
      {% do yielded.append([shape, n]) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro shapes_temporal_formats_2(clocks) %}
  {% set yielded = [] %}
  {% for (form, n) in pipelie_sql.shapes_formats(clocks).items() %}
    {% if modules.re.compile('(a,? )?((9999([-/.])9[-/.]9|9[-/.]9[-/.]9999|9[-/]9[-/]9|9a?[- ]?M[.,]?[- ]?(9999|9)|M[.]?[- ]9a?,?[- ](9999|9))((a|,? +)9:9(:9)?( ?a([.]a[.]?)?)?( ?Z| a)?)?|9:9(:9)?( ?a([.]a[.]?)?)?( ?Z| a)?( ?(M 9|(9999([-/.])9[-/.]9|9[-/.]9[-/.]9999|9[-/]9[-/]9|9a?[- ]?M[.,]?[- ]?(9999|9)|M[.]?[- ]9a?,?[- ](9999|9))))?)( [(].*[)])?', 32).fullmatch(form) %}
      {% do yielded.append([form, n]) %}
    {% endif %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro size_has_grown(rows, share, old_rows, old_share, factor) %}
  {% if ((not share) or (not old_share)) %}
    {% set more = (rows - old_rows) %}
    {% do return(((rows >= (factor * old_rows)) and (more >= 3) and ((more * more) > (9 * old_rows)))) %}
  {% endif %}
  {% if ((old_share < 0.5) and (rows >= (20 * old_rows))) %}
    {% do return(true) %}
  {% endif %}
  {% set expected = ((old_share * rows) / share) %}
  {% set more = (rows - expected) %}
  {% set is_sure = ((more >= 3) and ((more * more) > ((9 * expected) * (1 - old_share)))) %}
  {% do return((is_sure and pipelie_sql.size_odds_rose(share, old_share, factor))) %}
{% endmacro %}

{% macro size_odds_rose(share, old_share, factor) %}
  {% do return(((share * (1 - old_share)) >= ((factor * old_share) * (1 - share)))) %}
{% endmacro %}

{% macro stand_ins_all_of() %}
  {% set conditions = varargs %}
  {% do return(' AND '.join(conditions)) %}
{% endmacro %}

{% macro stand_ins_any_of() %}
  {% set conditions = varargs %}
  {% do return(('(' ~ ' OR '.join(conditions) ~ ')' ~ '')) %}
{% endmacro %}

{% macro stand_ins_character_class(match) %}
  {% do return(((('[' + ('^' if match[1] else '')) + match[2].replace('\\', '')) + ']')) %}
{% endmacro %}

{% macro stand_ins_count_labels(text) %}
  {% do return(text['label_counts']) %}
{% endmacro %}

{% macro stand_ins_fnmatchcase(text, glob) %}
  {% set pattern = modules.re.escape(glob).replace('\\*', '.*').replace('\\?', '.') %}
  {% set pattern = modules.re.sub('\\\\\\[(!?)([\\w\\\\-]+?)\\\\\\]', pipelie_sql.stand_ins_character_class, pattern) %}
  {% do return((true if modules.re.fullmatch(('(?s)' ~ pattern ~ ''), text) else false)) %}
{% endmacro %}

{% macro stand_ins_found(variant, columns, message, at_fault=none, severity=none, fix=none) %}
  {% set evidence = kwargs %}
  {% set listed = ([columns] if (columns is mapping) else (columns or [])) %}
  {% set name = (columns if (columns is string) else ', '.join(pipelie_sql.stand_ins_found_1(listed))) %}
  {% do return(dict(code=variant['code'], fingerprint=(variant['code'] ~ ':' ~ (name or '*') ~ ''), column=(name or none), severity=(severity or variant['severity']), message=(message or modules.re.split('(?<=\\.) ', variant['meaning'])[0]), fix=(fix or variant['fix']), at_fault=at_fault, evidence=evidence)) %}
{% endmacro %}

{% macro stand_ins_found_1(listed) %}
  {% set yielded = [] %}
  {% for column in listed %}
    {% do yielded.append(column['name']) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro stand_ins_identity(columns) %}
  {% if ((columns | length) <= 200) %}
    {% do return(pipelie_sql.stand_ins_identity_1(columns)) %}
  {% endif %}
  {% do return([pipelie_sql.listing('pack', pipelie_sql.stand_ins_identity_2(columns))]) %}
{% endmacro %}

{% macro stand_ins_identity_1(columns) %}
  {% set yielded = [] %}
  {% for column in columns %}
    {% do yielded.append(column['value']) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro stand_ins_identity_2(columns) %}
  {% set yielded = [] %}
  {% for column in columns %}
    {% do yielded.append(column['text']) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro stand_ins_is_copy(columns) %}
  {% do return(pipelie_sql.listing('is_copy', pipelie_sql.stand_ins_identity(columns))) %}
{% endmacro %}

{% macro stand_ins_is_null(value) %}
  {% do return((value ~ ' IS NULL' ~ '')) %}
{% endmacro %}

{% macro stand_ins_listed(items) %}
  {% do return(', '.join(items[:4])) %}
{% endmacro %}

{% macro stand_ins_matches(column, pattern) %}
  {% do return(pipelie_sql.fill('matches', dict(column, pattern=pipelie_sql.quoted(pattern)[1:(-1)]))) %}
{% endmacro %}

{% macro stand_ins_measured(column) %}
  {% do return(column['measured']) %}
{% endmacro %}

{% macro stand_ins_negated(condition) %}
  {% do return(('NOT (' ~ condition ~ ')' ~ '')) %}
{% endmacro %}

{% macro stand_ins_not_checked(column, check, reason) %}
  {% do return(dict(column=column, check=check, reason=reason)) %}
{% endmacro %}

{% macro stand_ins_one_of(value, choices) %}
  {% do return((value ~ ' IN (' ~ ', '.join(pipelie_sql.stand_ins_one_of_1(choices)) ~ ')' ~ '')) %}
{% endmacro %}

{% macro stand_ins_one_of_1(choices) %}
  {% set yielded = [] %}
  {% for choice in choices %}
    {% do yielded.append(pipelie_sql.quoted(choice)) %}
  {% endfor %}
  {% do return(yielded) %}
{% endmacro %}

{% macro stand_ins_text_rows(column, text, predicate) %}
  {% do return(true) %}
{% endmacro %}

{% macro text_is_present(column, text) %}
  {% if (not text['placeholders']) %}
    {% do return(column['is_filled']) %}
  {% endif %}
  {% do return(pipelie_sql.stand_ins_negated(pipelie_sql.stand_ins_one_of(column['text'], text['placeholders']))) %}
{% endmacro %}

{% macro text_share(self, mark) %}
  {% do return((self['marks'][mark]['rows'] / ([self['present'], 1] | max(case_sensitive=true)))) %}
{% endmacro %}
