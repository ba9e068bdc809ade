# shellcheck shell=bash disable=SC2154
# The inbox and its badge among ten notifications a task, and what followers add to a comment.

# measure LABEL PATH [BODY]
measure() { rate 1 "$key" "$2" "${3:-}" | awk -v label="$1" '{ print "|", label, "|", $2, "|", $3, "|" }'; }

start_empty_company
say "Generating $tasks tasks and their notifications"
load grow.sql
load notifications.sql

comment='{"body": "Sample comment"}'
printf '| Request | Median, ms | 99th percentile, ms |\n|---|--:|--:|\n'
measure "The inbox, a page of 50" "$company/notifications?limit=50"
measure "The API's badges" "$company/sidebar-badges"
measure "The sidebar's badge" "$company/waiting"
measure "A comment on an open task, no follower" issues/BEN-13/comments "$comment"
measure "A comment on an open task, 100 followers" issues/BEN-12/comments "$comment"
measure "A comment on a private task, no follower" issues/BEN-3/comments "$comment"
measure "A comment on a private task, 100 followers" issues/BEN-2/comments "$comment"
