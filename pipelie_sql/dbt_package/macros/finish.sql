{#
  An error in a post-hook makes dbt skip all that follows: later hooks, policy tags and grants.
  Jinja cannot catch one. So where the build is not rolled back, the audit comes after them all.
  generated.sql holds a digest of this file: after a change, run `python -m devtools.dbt_hook`.
#}

{# Whether a failure right now would skip nothing that protects the data that it leaves. #}
{% macro can_audit_now() %}
  {% set inside = post_hooks | selectattr('transaction') | map(attribute='sql') | join(' ') %}
  {% set outside = post_hooks | rejectattr('transaction') | map(attribute='sql') | join(' ') %}
  {% set is_inside = not outside or ('pipelie_sql.audit' in inside and 'pipelie_sql.audit' not in outside) %}
  {% do return((is_inside and pipelie_sql.can_roll_back()) or not pipelie_sql.has_protection()) %}
{% endmacro %}


{# Any post-hook but the bare call may mask or restrict. #}
{% macro has_protection() %}
  {% set hooks = post_hooks | rejectattr('is_audit', 'defined') | map(attribute='sql') | join %}
  {% do return(
    modules.re.sub('[\\s{}-]', '', hooks) != 'pipelie_sql.audit()' or config.get('grants')
    or 'policy_tags' in model.columns | string
  ) %}
{% endmacro %}


{#
  dbt reads `post_hooks` as it goes, once inside the transaction and once outside, so it runs what
  is appended. Nothing says which of the two this is: the first of our hooks to be run tells.
#}
{% macro queue_audit() %}
  {% if post_hooks | selectattr('is_audit', 'defined') | list %}{% do return(none) %}{% endif %}
  {% set is_ordinary = model.config.materialized in pipelie_sql.ordinary_materializations() + ['seed'] %}
  {% set ends_outside = is_ordinary and pipelie_sql.knows_warehouse() and pipelie_sql.runs_hooks_outside() %}
  {% for inside in ([false] if ends_outside and not pipelie_sql.can_roll_back() else [true, false]) %}
    {% set call = '{{ pipelie_sql.queued_audit(' ~ inside ~ ') }}' %}
    {% do post_hooks.append({'sql': call, 'transaction': inside, 'is_audit': true}) %}
  {% endfor %}
{% endmacro %}


{% macro queued_audit(in_transaction) %}
  {% if in_transaction %}{% do post_hooks.pop() %}{% endif %}
  {% do pipelie_sql.audit_model(in_transaction) %}
  {% do return('') %}
{% endmacro %}


{#
  Does what dbt does after the hooks in its transaction, except that tags precede grants. After a
  pass dbt goes on: it repeats tags and grants, which changes nothing, and finds the hooks blank.
#}
{% macro finish_build() %}
  {% set warehouse = pipelie_sql.warehouse() if pipelie_sql.knows_warehouse() else {} %}
  {% set kind, commits = model.config.materialized, warehouse.get('rolls_back', true) %}
  {% if model.resource_type == 'model' and kind not in ['materialized_view', 'dynamic_table'] %}
    {% set relation = this.incorporate(type='view' if kind == 'view' else 'table') %}
    {% if warehouse.get('persists_docs', true) %}{% do persist_docs(relation, model) %}{% endif %}
    {% if kind != 'view' %}{# a view's grants precede its hooks #}
      {% set is_replaced = kind != 'incremental' or should_full_refresh() %}
      {% do apply_grants(relation, config.get('grants'), should_revoke(relation, is_replaced)) %}
    {% endif %}
  {% endif %}
  {% if commits %}{% do pipelie_sql.begin() %}{% do adapter.commit() %}{% endif %}
  {% if pipelie_sql.runs_hooks_outside() %}
    {% do run_hooks(post_hooks, inside_transaction=false) %}
    {% for hook in post_hooks if not hook.transaction %}{% do hook.update(sql='') %}{% endfor %}
  {% endif %}
  {% if commits %}{% do pipelie_sql.begin() %}{% endif %}
  {% if kind in ['incremental', 'snapshot'] and warehouse and warehouse.sql.staging_tables %}
    {% do pipelie_sql.drop_staging_tables() %}
  {% endif %}
{% endmacro %}


{# dbt refuses to commit unless a transaction is open, and only a statement opens one. #}
{% macro begin() %}
  {% do adapter.execute('select 1', auto_begin=true, fetch=false) %}
{% endmacro %}


{# Without transactions, only seeds and snapshots run the hooks that ask to be outside one. #}
{% macro runs_hooks_outside() %}
  {% do return(
    not pipelie_sql.knows_warehouse() or pipelie_sql.warehouse().rolls_back or model.resource_type != 'model'
  ) %}
{% endmacro %}


{% macro ordinary_materializations() %}
  {% do return(['table', 'incremental', 'snapshot', 'view', 'materialized_view']) %}
{% endmacro %}


{# They hold the new rows with no protection. dbt ends their names with the time to a microsecond. #}
{% macro drop_staging_tables() %}
  {% set pattern = modules.re.escape(this.identifier) ~ '__dbt_tmp(_[0-9T]+)?[0-9]{12}' %}
  {% for row in pipelie_sql.catalog('staging_tables') if modules.re.fullmatch(pattern, row[0]) %}
    {% do adapter.drop_relation(this.incorporate(path={'identifier': row[0]}, type='table')) %}
  {% endfor %}
{% endmacro %}


{% macro can_roll_back() %}
  {% do return(
    pipelie_sql.knows_warehouse() and pipelie_sql.warehouse().rolls_back
    and model.config.materialized in pipelie_sql.ordinary_materializations()
    and model.config.get('incremental_strategy') != 'microbatch'
    and not (adapter.type() == 'duckdb' and adapter.disable_transactions())
  ) %}
{% endmacro %}


{# Whether exceptions.warn would raise: under --warn-error, or --warn-error-options to that effect. #}
{% macro warnings_fail() %}
  {% set options, event = invocation_args_dict.get('warn_error_options') or {}, 'JinjaLogWarning' %}
  {% set errors = options.get('error') or options.get('include') or [] %}
  {% set spared = (options.get('warn') or options.get('exclude') or []) + (options.get('silence') or []) %}
  {% set is_error = errors in ['all', '*'] or event in errors %}
  {% do return(true if invocation_args_dict.get('warn_error') or (is_error and event not in spared) else false) %}
{% endmacro %}
