"""What the last dbt run left behind, read without dbt."""
