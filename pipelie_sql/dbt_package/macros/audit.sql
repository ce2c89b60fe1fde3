{#
  The hook: +post-hook: "{{ pipelie_sql.audit() }}"
  This file knows dbt and no check. The checks and all SQL are in generated.sql, which holds a
  digest of this file: after a change here, run `python -m devtools.dbt_hook`.
#}

{% macro audit() %}
  {% if not execute %}{% do return('') %}{% endif %}
  {% if pipelie_sql.can_audit_now() %}
    {% do pipelie_sql.audit_model(true in post_hooks | map(attribute='transaction') | list) %}
  {% else %}
    {% do pipelie_sql.queue_audit() %}
  {% endif %}
  {% do return('') %}
{% endmacro %}


{% macro audit_model(in_transaction) %}
  {% set started = modules.datetime.datetime.now() %}
  {% set summary = {
    'version': pipelie_sql.version(), 'invocation_id': invocation_id, 'unique_id': model.unique_id,
    'relation': this | string, 'skipped': none, 'rows': none, 'columns': 0, 'checks_run': [],
    'findings': [], 'hidden': [], 'accepted': [], 'not_checked': [], 'notes': [], 'statements': 0,
    'problem': none,
  } %}
  {% set settings = pipelie_sql.settings_of_model(summary) %}
  {% set rolls_back = in_transaction and pipelie_sql.can_roll_back() %}
  {% set is_unfinished = in_transaction and not rolls_back %}
  {% set finishes_first = is_unfinished and not summary.skipped and pipelie_sql.has_protection() %}
  {% if finishes_first %}{% do pipelie_sql.finish_build() %}{% endif %}
  {% set subject = none if summary.skipped else pipelie_sql.open_model(settings, summary) %}
  {% if not summary.skipped %}
    {% do pipelie_sql.screen(subject) %}
    {% do pipelie_sql.judge(subject) %}
  {% endif %}
  {% set stops = not summary.skipped and subject.mode == 'fail'
                 and 'critical' in summary.findings | map(attribute='severity') | list %}
  {% set warns = summary.not_checked or summary.findings | rejectattr('severity', 'eq', 'info') | list %}
  {% set fails = true if stops or summary.problem or (warns and pipelie_sql.warnings_fail()) else false %}
  {% do summary.update(
    failed=fails,
    rolled_back=fails and rolls_back,
    seconds=(modules.datetime.datetime.now() - started).total_seconds() | round(3),
  ) %}
  {% set payload = tojson(summary) %}
  {% do log('pipelie-sql summary ' ~ local_md5(payload) ~ ' ' ~ payload) %}
  {% if fails and is_unfinished and not finishes_first %}{% do pipelie_sql.finish_build() %}{% endif %}
  {% do pipelie_sql.announce(summary) %}
{% endmacro %}


{# Asks nothing of the warehouse. Where the model is not to be audited, the summary says why. #}
{% macro settings_of_model(summary) %}
  {% set switch = pipelie_sql.settings_mode_of(env_var('PIPELIE_MODE', '') or none) %}
  {% if switch == 'off' %}{% do return(summary.update(skipped='PIPELIE_MODE is off')) %}{% endif %}
  {% if switch not in pipelie_sql.constants().modes %}
    {% do return(summary.update(skipped='PIPELIE_MODE is wrong', problem='Set PIPELIE_MODE to warn or off, or unset it.')) %}
  {% endif %}
  {% set tests = graph.nodes.values() | selectattr('attached_node', 'eq', model.unique_id) | list %}
  {% set settings = pipelie_sql.settings_read(model, tests) %}
  {% if settings.problem %}
    {% do return(summary.update(skipped='a setting is wrong', problem=settings.problem)) %}
  {% endif %}
  {% do summary.update(skipped=pipelie_sql.reason_to_skip(settings, summary)) %}
  {% do return(dict(settings, mode='warn') if switch == 'warn' or model.resource_type == 'seed' else settings) %}
{% endmacro %}


{# The model as the rules see it. Where it cannot be audited, the summary says why. #}
{% macro open_model(settings, summary) %}
  {% set reason = pipelie_sql.reason_of_cost(settings, summary) %}
  {% if reason %}{% do return(summary.update(skipped=reason)) %}{% endif %}

  {% set whole = {'source': summary.relation, 'predicate': '(' ~ settings['where'] ~ '\n)'} %}
  {% set subject = {
    'summary': summary,
    'settings': settings,
    'mode': settings.mode,
    'source': pipelie_sql.fill('filtered', whole) if settings['where'] else whole.source,
    'first_rows': pipelie_sql.constants().first_rows if settings.rows is none else settings.rows,
    'columns': pipelie_sql.describe(summary),
  } %}
  {% do pipelie_sql.count_rows(subject) %}
  {% set watched = [] %}
  {% for column in subject.columns if column.kind != 'struct' and column.name | lower not in settings.unwatched %}
    {% do watched.append(column) %}
  {% endfor %}
  {% do subject.update(watched=watched) %}
  {% do summary.update(columns=subject.columns | length) %}
  {% if not (subject.rows and subject.columns) %}
    {% do summary.update(skipped='it is empty') %}
    {% do pipelie_sql.not_checked(summary, 'nothing was checked, because it is empty') %}
  {% endif %}
  {% do return(subject) %}
{% endmacro %}


{% macro reason_to_skip(settings, summary) %}
  {% if settings.mode == 'off' %}{% do return('pipelie_mode is off') %}{% endif %}
  {% if flags.EMPTY %}{% do return('it was built with --empty') %}{% endif %}
  {% if invocation_args_dict.get('sample') %}{% do return('it was built with --sample') %}{% endif %}
  {% if settings.is_view and not settings.views %}{% do return('it is a view') %}{% endif %}
  {% if not pipelie_sql.knows_warehouse() %}
    {% if 'pipelie_sql_warned' not in graph %}{# the one object that all models share #}
      {% do graph.update(pipelie_sql_warned=true) %}
      {% do pipelie_sql.not_checked(summary, 'pipelie-sql does not know ' ~ adapter.type() ~ ', and checks no model') %}
    {% endif %}
    {% do return('the hook does not know ' ~ adapter.type()) %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}


{% macro reason_of_cost(settings, summary) %}
  {% set warehouse = pipelie_sql.warehouse() %}
  {% if settings['where'] or not warehouse.sql.size %}{% do return(none) %}{% endif %}
  {% set most = warehouse.max_bytes if settings.max_bytes is none else settings.max_bytes %}
  {% set size = pipelie_sql.catalog('size') | map('first') | select | sum if most else 0 %}
  {% if size > most or (most and settings.is_view) or model.config.get('require_partition_filter') %}
    {% set reason = 'its {:,} bytes are over pipelie_max_bytes'.format(size | int) if size > most
                    else 'the cost of a view is unknown' if settings.is_view
                    else 'it requires a partition filter' %}
    {% do pipelie_sql.not_checked(summary, 'nothing was checked, because ' ~ reason ~ '; set pipelie_where') %}
    {% do return(reason) %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}


{# A catalog row with no name is the reason why text cannot be checked. #}
{% macro describe(summary) %}
  {% set warehouse, columns = pipelie_sql.warehouse(), [] %}
  {% set types = warehouse.types %}
  {% set rows = pipelie_sql.catalog('columns') %}
  {% set obstacles = rows | rejectattr(0) | map(attribute=1) | list %}
  {% for reason in obstacles %}{% do pipelie_sql.not_checked(summary, reason) %}{% endfor %}
  {% for row in rows if row[0] %}
    {% set spelt = row[1] | lower %}
    {% set bare = '' if spelt.endswith(']') else modules.re.sub('(?s)[(<].*[)>]| collate .*', '', spelt) %}
    {% set is_collated = row[2] is true or ' collate ' in spelt %}
    {% set kind, value, text, repeats =
         (is_collated and types.get(bare ~ ' collated')) or types.get(bare) or types[''] %}
    {% set ref = {'ref': pipelie_sql.quoted(row[0], warehouse.quoting.name)} %}
    {% do columns.append(dict(
      ref, name=row[0], kind='other' if obstacles and kind == 'text' else kind,
      value=value % ref, text=text % ref,
      is_filled=ref.ref ~ ' IS NOT NULL', repeats=repeats, screened={},
    )) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}


{# Past the row limit, the first rows stand for the model, and nothing found in them can fail it. #}
{% macro count_rows(subject) %}
  {% set most = subject.settings.max_rows %}
  {% set most = pipelie_sql.warehouse().max_rows if most is none else most %}
  {% set counted = pipelie_sql.first(subject, most + 1) if most else subject.source %}
  {% set rows = pipelie_sql.ask(subject, 'rows', {'source': counted})[0][0][0] | int %}
  {% set first_rows = [subject.first_rows or rows, most or rows, rows] | min %}
  {% do subject.update(rows=rows, first_rows=first_rows, is_capped=0 < most < rows) %}
  {% if subject.is_capped %}
    {% do subject.update(rows=first_rows, source=pipelie_sql.first(subject, first_rows)) %}
    {% do pipelie_sql.not_checked(subject.summary, (
      'it has over {:,} rows, so only the first {:,} were read, and they can only warn; '
      ~ 'set pipelie_where or raise pipelie_max_rows').format(most, first_rows)) %}
  {% else %}
    {% do subject.summary.update(rows=rows) %}
    {% if first_rows < rows %}
      {% do subject.summary.notes.append(
        'Columns were screened on the first {:,} of {:,} rows (pipelie_rows).'.format(first_rows, rows)) %}
    {% endif %}
  {% endif %}
{% endmacro %}


{# Takes the aggregates that the rules ask of each column, many to a statement. #}
{% macro screen(subject) %}
  {% set templates, scans, stacks = pipelie_sql.warehouse().sql, {}, {} %}
  {% for column in subject.watched %}
    {% set is_stacked = column.kind == 'text' and 'stacked_screen' in templates %}
    {% for name, most in pipelie_sql.rules_screens(subject, column) %}
      {% set rows = [most, subject.rows] | min %}
      {% if is_stacked %}{% do stacks.setdefault(rows, {}).setdefault(name, []).append(column) %}
      {% else %}{% do scans.setdefault(rows, []).append([column, name, templates[name] % column]) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% for rows, wanted in scans.items() %}
    {% for batch in wanted | batch(200) %}
      {% set counts = pipelie_sql.ask(subject, 'screen', {
        'source': pipelie_sql.first(subject, rows),
        'packed': pipelie_sql.listing('pack', batch | map('last') | list),
      })[0][0] %}
      {% for column, name, fragment in batch %}
        {% do column.screened.update({name: counts[loop.index0] | int}) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {% for rows, wanted in stacks.items() %}
    {% set columns, fragments = wanted.values() | first, [] %}{# all text gets the same screens #}
    {% for name in wanted %}{% do fragments.append(templates[name] % {'ref': 'v', 'text': 'v'}) %}{% endfor %}
    {% set counts = pipelie_sql.ask(subject, 'stacked_screen', {
      'source': pipelie_sql.first(subject, rows),
      'packed': pipelie_sql.listing('pack', fragments),
      'values': columns | map(attribute='text') | join(', '),
      'width': columns | length,
    }) %}
    {% for column in columns %}{% do column.screened.update(zip(wanted, counts[loop.index0][0])) %}{% endfor %}
  {% endfor %}
{% endmacro %}


{% macro judge(subject) %}
  {% set summary, weights, worst = subject.summary, pipelie_sql.constants().weights, {} %}
  {% do summary.update(checks_run=pipelie_sql.constants().checks) %}
  {% for outcome in pipelie_sql.rules_outcomes(subject) %}
    {% if 'reason' in outcome %}
      {% do summary.not_checked.append(outcome) %}
    {% elif pipelie_sql.settle(subject, outcome) %}
      {% set rank = [weights[outcome.severity], outcome.evidence.get('rows', 0)] %}
      {% if rank > worst.get(outcome.fingerprint, [[]])[0] %}
        {% do worst.update({outcome.fingerprint: [rank, outcome]}) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {% for rank, finding in worst.values() %}
    {% if pipelie_sql.findings_is_ignored(finding, subject.settings.ignore) %}
      {% do summary.hidden.append(finding.fingerprint) %}
    {% elif pipelie_sql.rules_is_accepted(finding) %}
      {% do summary.hidden.append(finding.fingerprint) %}
      {% do summary.accepted.append(finding) %}{# whole, so that the command can store its size #}
    {% else %}
      {% do summary.findings.append(finding) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{# From a finding's predicate to its count and its SQL. False if no row is at fault. #}
{% macro settle(subject, finding) %}
  {% if subject.is_capped and finding.severity == 'critical' %}
    {% do finding.update(severity='warning') %}
  {% endif %}
  {% set predicate = finding.pop('at_fault') %}
  {% if not predicate %}{% do return(true) %}{% endif %}
  {% set rows = finding.evidence.get('rows') or pipelie_sql.rules_rows_where(subject, predicate) %}
  {% set form = 'rows_at_fault_by_window' if ' OVER (' in predicate else 'rows_at_fault' %}
  {% do finding.evidence.update(rows=rows, share='{:.4g}'.format(rows / subject.rows) | float) %}
  {% do finding.update(
    message='{} Affects {:,} of {}{:,} rows.'.format(
      finding.message, rows, 'the first ' if subject.is_capped else '', subject.rows),
    sql=pipelie_sql.fill(form, {'source': subject.source, 'predicate': predicate}),
  ) %}
  {% do return(rows > 0) %}
{% endmacro %}


{# The line that accepts a finding, or none. `pipelie-sql dbt` writes the macro pipelie_accepted. #}
{% macro acceptance(fingerprint) %}
  {% set lookup = context.get('pipelie_accepted') %}
  {% set baseline = lookup() if lookup else {} %}
  {% set table = [this.database, this.schema, this.identifier] | join('.') | lower %}
  {% set line = baseline.get(model.unique_id | lower, {}).get(fingerprint)
                or baseline.get(table, {}).get(fingerprint) %}
  {% do return({'severity': line} if line is string else line) %}{# an older file has no sizes #}
{% endmacro %}


{% macro announce(summary) %}
  {% if summary.problem %}{% do exceptions.raise_compiler_error('pipelie-sql: ' ~ summary.problem) %}{% endif %}
  {% set loud = summary.findings | rejectattr('severity', 'eq', 'info') | sort(attribute='severity') %}
  {% set lines = [] %}
  {% set query = model.get('compiled_code') or '' %}
  {% set shows_query = summary.rolled_back and model.config.materialized == 'table'
                       and model.get('language') == 'sql' and query | length <= 600 %}
  {% for finding in loud %}
    {% do lines.append(finding.severity ~ ' ' ~ finding.fingerprint ~ ': ' ~ finding.message) %}
    {% set line = pipelie_sql.acceptance(finding.fingerprint) %}
    {% if line %}
      {% set size = ', {:,} rows'.format(line.rows) if line.get('rows') else '' %}
      {% do lines.append('  It is worse than when it was accepted (' ~ line.severity ~ size ~ ').') %}
    {% endif %}
    {% for name, value in finding.evidence.items() if name in ['values', 'unit'] %}
      {% do lines.append('  ' ~ name | capitalize ~ ': ' ~ value) %}
    {% endfor %}
    {% do lines.append('  Fix: ' ~ finding.fix) %}
    {% if finding.get('sql') %}
      {% set source = '(' ~ query | trim ~ '\n) AS _model' if shows_query else summary.relation %}
      {% do lines.append('  Rows: ' ~ finding.sql.replace(summary.relation, source, 1)) %}
    {% endif %}
  {% endfor %}
  {% for gap in summary.not_checked %}{% do lines.append('Not checked: ' ~ gap.reason ~ '.') %}{% endfor %}
  {% if summary.rolled_back %}
    {% do lines.append('The bad data is not live: the build is rolled back, and the last good table stays.') %}
    {% if not shows_query %}
      {% do lines.append('For the SQL to find the rows, build with PIPELIE_MODE=warn on a development target.') %}
    {% endif %}
  {% elif loud or summary.failed %}
    {% do lines.append('This data is live in ' ~ summary.relation ~ '.') %}
  {% endif %}
  {% if loud %}
    {% do lines.append('If this is as it should be, run: pipelie-sql dbt --accept --select ' ~ model.name) %}
  {% endif %}
  {% set title = 'pipelie-sql ' ~ ('stopped ' if summary.failed else 'on ') ~ model.name ~ ':' %}
  {% set text = ([title] + lines + summary.notes) | join('\n  ' if lines else ' ') %}
  {% set text = modules.re.sub('[\\x00-\\x08\\x0b-\\x1f\\x7f-\\x9f]', '?', text) %}
  {% if summary.failed %}{% do exceptions.raise_database_error(text) %}
  {% elif lines %}{% do exceptions.warn(text) %}
  {% elif summary.notes %}{% do log(text, info=true) %}
  {% endif %}
{% endmacro %}


{% macro not_checked(summary, reason) %}
  {% do summary.not_checked.append(pipelie_sql.stand_ins_not_checked(none, none, reason)) %}
{% endmacro %}


{# SQL, from this warehouse's templates. #}

{% macro knows_warehouse() %}
  {% do return(adapter.type() in pipelie_sql.constants().warehouses) %}
{% endmacro %}


{% macro warehouse() %}
  {% do return(pipelie_sql[adapter.type() ~ '__warehouse']()) %}
{% endmacro %}


{% macro fill(name, holes) %}
  {% do return(pipelie_sql.warehouse().sql[name] % holes) %}
{% endmacro %}


{% macro listing(name, members) %}
  {% set before, between, after = pipelie_sql.warehouse().lists[name] %}
  {% do return(before ~ members | join(between) ~ after % {'first': members[0]}) %}
{% endmacro %}


{% macro first(subject, rows) %}
  {% if rows == subject.get('rows') %}{% do return(subject.source) %}{% endif %}
  {% do return(pipelie_sql.fill('first_rows', {'source': subject.source, 'rows': rows})) %}
{% endmacro %}


{% macro quoted(text, quoting=none) %}
  {% set mark, escapes = quoting or pipelie_sql.warehouse().quoting.literal %}
  {% set spelt = namespace(text=text) %}
  {% for plain, escape in escapes if plain in text %}
    {% set spelt.text = spelt.text.replace(plain, escape) %}
  {% endfor %}
  {% do return(mark ~ spelt.text ~ mark) %}
{% endmacro %}


{% macro catalog(name) %}
  {% set quoting = pipelie_sql.warehouse().quoting %}
  {% do return(pipelie_sql.fetch(pipelie_sql.fill(name, {
    'relation': this | string,
    'relation_text': pipelie_sql.quoted(this | string, quoting.literal),
    'database': pipelie_sql.quoted(this.database, quoting.name),
    'schema': pipelie_sql.quoted(this.schema, quoting.name),
    'table_text': pipelie_sql.quoted(this.identifier, quoting.literal),
  }))) %}
{% endmacro %}


{# Each row of a statement is a part's number and a JSON array. Returns the arrays by part. #}
{% macro ask(subject, name, holes) %}
  {% set parts = {} %}
  {% do subject.summary.update(statements=subject.summary.statements + 1) %}
  {% for row in pipelie_sql.fetch(pipelie_sql.fill(name, dict({'source': subject.source}, **holes))) %}
    {% do parts.setdefault(row[0] | int, []).append(fromjson(row[1])) %}
  {% endfor %}
  {% do return(parts) %}
{% endmacro %}


{% macro fetch(statement) %}
  {% do return(adapter.execute(statement, auto_begin=false, fetch=true)[1].rows) %}
{% endmacro %}
