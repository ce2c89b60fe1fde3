{#
  An error in a post-hook makes dbt skip all that follows: later hooks, policy tags and grants.
  So where the build is not rolled back, the hook takes those steps itself before it fails.
  generated.sql holds a digest of this file: after a change, run `python -m pipelie_sql.dbt_hook`.
#}

{# The post-hooks that have yet to run, with `in_transaction`. None if failing undoes the build. #}
{% macro hooks_left() %}
  {% set hooks = model.config.get('post-hook', []) %}
  {% set inside, outside = hooks | selectattr('transaction') | list, hooks | rejectattr('transaction') | list %}
  {% set can_roll_back = pipelie_sql.can_roll_back() %}
  {% if can_roll_back and not outside %}{% do return(none) %}{% endif %}

  {# A macro may wrap the call, so its hook is found by rendering, in which audit() only reports. #}
  {% set ordered, name = inside + outside, 'pipelie_sql.audit' %}
  {% set is_named = name in ordered | map(attribute='sql') | join(' ') %}
  {% do store_result('pipelie_sql_failing', false) %}
  {% for hook in ordered %}
    {% set text = render(hook.sql) if name in hook.sql or not is_named else '' %}
    {% set is_ours = load_result('pipelie_sql_failing').response %}
    {% do store_result('pipelie_sql_failing', is_ours) %}
    {% if is_ours %}
      {% do return(none if can_roll_back and hook.transaction else {
        'in_transaction': hook.transaction, 'beside': text | trim, 'later': ordered[loop.index:],
      }) %}
    {% endif %}
  {% endfor %}
  {% do return(none if can_roll_back else {'in_transaction': true, 'beside': '', 'later': []}) %}
{% endmacro %}


{# Whether audit() was called by the two macros here. dbt lets a stored result be loaded once. #}
{% macro is_failing() %}
  {% if not load_result('pipelie_sql_failing') %}{% do return(false) %}{% endif %}
  {% do store_result('pipelie_sql_failing', true) %}
  {% do return(true) %}
{% endmacro %}


{# Does what dbt would have done after a pass, in dbt's order, except that tags precede grants. #}
{% macro finish_build(left) %}
  {% set warehouse = pipelie_sql.warehouse() if pipelie_sql.knows_warehouse() else {} %}
  {% set kind = model.config.materialized %}
  {% if left.beside %}
    {% call statement(auto_begin=left.in_transaction) %}{{ left.beside }}{% endcall %}
  {% endif %}
  {% if left.in_transaction %}
    {% do run_hooks(left.later, inside_transaction=true) %}
    {% if model.resource_type == 'model' and kind not in ['materialized_view', 'dynamic_table'] %}
      {% set relation = this.incorporate(type='view' if kind == 'view' else 'table') %}
      {% if warehouse.get('persists_docs', true) %}{% do persist_docs(relation, model) %}{% endif %}
      {% if kind != 'view' %}{# a view's grants precede its hooks #}
        {% set is_replaced = kind != 'incremental' or should_full_refresh() %}
        {% do apply_grants(relation, config.get('grants'), should_revoke(relation, is_replaced)) %}
      {% endif %}
    {% endif %}
    {% if warehouse.get('rolls_back', true) %}{% do adapter.commit() %}{% endif %}
    {% if kind in ['incremental', 'snapshot'] and warehouse and warehouse.sql.staging_tables %}
      {% do pipelie_sql.drop_staging_tables() %}
    {% endif %}
  {% endif %}
  {# Without transactions, only seeds and snapshots run the hooks that ask to be outside one. #}
  {% if warehouse.get('rolls_back', true) or model.resource_type != 'model' %}
    {% do run_hooks(left.later, inside_transaction=false) %}
  {% endif %}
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
    and model.config.materialized in ['table', 'incremental', 'snapshot', 'view', 'materialized_view']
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
