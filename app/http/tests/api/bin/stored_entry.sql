-- A private task in the bin, with a row of every kept table, as migration 54 stores it.
INSERT INTO bin_entries (
    id, company_id, kind, issue_id, identifier, visibility, title, owner_ids, admin_ids, managed_from,
    deleted_by_user_id, deleted_at, expires_at
) VALUES (
    '00000000-0000-4000-8000-000000000001', '$company', 'task', '00000000-0000-4000-8000-000000000001',
    'ACM-2', 'private', 'Stored again', '{$ada}', '{}', '{00000000-0000-4000-8000-000000000001}',
    '$ada', now(), now() + interval '30 days'
);

INSERT INTO bin_rows (owner_id, table_name, tied_to_id, data)
SELECT '00000000-0000-4000-8000-000000000001', table_name, tied_to_id::uuid, data::jsonb FROM (VALUES
    ('issues', NULL, '{
        "company_id": "$company", "id": "00000000-0000-4000-8000-000000000001", "issue_number": 2, "identifier": "ACM-2",
        "title": "Stored again", "description": "Stored ACM-1", "status": "todo", "priority": "medium", "project_id": null,
        "parent_id": null, "handoff_from_id": null, "scopes": ["00000000-0000-4000-8000-000000000001"],
        "visibility": "private", "project_sealed": false, "parent_sealed": false, "handoff_sealed": false,
        "assignee_user_id": null, "assignee_agent_id": null, "responsible_user_id": "$ada", "created_by_user_id": "$ada",
        "created_by_agent_id": null, "started_at": null, "completed_at": null, "cancelled_at": null,
        "created_at": "2026-12-31T12:00:00+00:00", "updated_at": "2026-12-31T12:00:00+00:00", "checkout_run_id": null,
        "origin_run_id": null, "assigned_by_user_id": null, "born_in": [], "moved_into": [], "misplaced_in": [],
        "hidden_with_id": "00000000-0000-4000-8000-000000000001", "hidden_after_seq": 9, "creator_removed": false,
        "description_revision": 2, "closed_by_agent_id": null, "is_conversation": false, "label_ids": [],
        "due_date": "2100-01-02", "goal_id": null
    }'),
    ('access_reasons', NULL, '{
        "company_id": "$company", "id": "00000000-0000-4000-8000-000000000002",
        "issue_id": "00000000-0000-4000-8000-000000000001", "project_id": null,
        "scope_id": "00000000-0000-4000-8000-000000000001", "user_id": "$ada", "agent_id": null, "source": "owner",
        "granted_by_user_id": "$ada", "created_at": "2026-12-31T12:00:00+00:00", "expires_at": null, "revoked_at": null,
        "revoked_by_user_id": null, "adopted_by_user_id": null
    }'),
    ('scope_changes', NULL, '{
        "issue_id": "00000000-0000-4000-8000-000000000001", "seq": 1, "before": [], "user_id": "$ada",
        "created_at": "2026-12-31T12:00:00+00:00"
    }'),
    ('issue_changes', NULL, '{
        "company_id": "$company", "issue_id": "00000000-0000-4000-8000-000000000001",
        "created_at": "2026-12-31T12:00:00+00:00", "id": "00000000-0000-4000-8000-000000000003", "field": "title",
        "old_value": "Stored", "new_value": null, "scopes": [], "began_at": "2026-12-31T12:00:00+00:00"
    }'),
    ('description_revisions', NULL, '{
        "company_id": "$company", "issue_id": "00000000-0000-4000-8000-000000000001", "revision_number": 1,
        "title": "Stored", "description": null, "scopes": [], "replaced_by_user_id": "$ada", "replaced_by_agent_id": null,
        "replaced_at": "2026-12-31T12:00:00+00:00"
    }'),
    ('issue_comments', NULL, '{
        "company_id": "$company", "id": "00000000-0000-4000-8000-000000000004",
        "issue_id": "00000000-0000-4000-8000-000000000001", "body": "Stored", "author_type": "user",
        "author_user_id": "$ada", "author_agent_id": null, "on_behalf_of_user_id": null,
        "created_at": "2026-12-31T12:00:00+00:00", "deleted_at": null, "presentation": null, "created_by_run_id": null,
        "revision": 1, "edited_at": null
    }'),
    ('documents', NULL, '{
        "company_id": "$company", "id": "00000000-0000-4000-8000-000000000005",
        "issue_id": "00000000-0000-4000-8000-000000000001", "key": "plan", "latest_revision_number": 1,
        "created_at": "2026-12-31T12:00:00+00:00"
    }'),
    ('document_revisions', NULL, '{
        "company_id": "$company", "id": "00000000-0000-4000-8000-000000000006",
        "document_id": "00000000-0000-4000-8000-000000000005", "revision_number": 1, "title": null, "body": "Stored",
        "change_summary": null, "created_by_user_id": "$ada", "created_by_agent_id": null,
        "created_at": "2026-12-31T12:00:00+00:00"
    }'),
    ('assets', NULL, '{
        "company_id": "$company", "id": "00000000-0000-4000-8000-000000000007",
        "issue_id": "00000000-0000-4000-8000-000000000001", "issue_comment_id": "00000000-0000-4000-8000-000000000004",
        "original_filename": "empty.txt", "content_type": "text/plain", "byte_size": 0,
        "sha256": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "responsible_user_id": "$ada",
        "created_by_agent_id": null, "created_at": "2026-12-31T12:00:00+00:00", "run_id": null, "other_id": null,
        "copy_of": null
    }'),
    ('work_products', NULL, '{
        "company_id": "$company", "id": "00000000-0000-4000-8000-000000000008",
        "issue_id": "00000000-0000-4000-8000-000000000001", "type": "branch", "provider": "git", "title": "Stored",
        "url": null, "external_id": null, "status": "active", "review_state": "none", "is_primary": false, "summary": null,
        "metadata": null, "created_at": "2026-12-31T12:00:00+00:00", "updated_at": "2026-12-31T12:00:00+00:00",
        "created_by_agent_id": null, "responsible_user_id": "$ada"
    }'),
    ('interactions', NULL, '{
        "company_id": "$company", "id": "00000000-0000-4000-8000-000000000009",
        "issue_id": "00000000-0000-4000-8000-000000000001", "kind": "request_confirmation", "status": "pending",
        "title": null, "summary": null, "payload": {"prompt": "Stored"}, "result": null, "continuation_policy": "none",
        "resolver_policy": "anyone", "created_by_user_id": "$ada", "created_by_agent_id": null,
        "resolved_by_user_id": null, "resolved_by_agent_id": null, "resolved_at": null,
        "created_at": "2026-12-31T12:00:00+00:00"
    }'),
    ('search_entries', NULL, '{
        "company_id": "$company", "source_id": "00000000-0000-4000-8000-000000000001",
        "issue_id": "00000000-0000-4000-8000-000000000001", "words": "1 ^again ^stored acm stored"
    }'),
    ('issue_approvals', NULL, '{
        "company_id": "$company", "id": "00000000-0000-4000-8000-000000000010",
        "issue_id": "00000000-0000-4000-8000-000000000001", "approval_id": "$approval", "relationship": "context",
        "linked_by_agent_id": null, "linked_by_user_id": "$ada", "created_at": "2026-12-31T12:00:00+00:00",
        "updated_at": "2026-12-31T12:00:00+00:00"
    }'),
    ('approval_tasks', NULL, '{
        "company_id": "$company", "approval_id": "$approval", "issue_id": "00000000-0000-4000-8000-000000000001"
    }'),
    ('issue_follows', NULL, '{
        "company_id": "$company", "issue_id": "00000000-0000-4000-8000-000000000001", "user_id": "$ada",
        "is_following": true
    }'),
    ('tree_holds', NULL, '{
        "company_id": "$company", "id": "00000000-0000-4000-8000-000000000011",
        "root_issue_id": "00000000-0000-4000-8000-000000000001", "mode": "pause", "reason": null,
        "created_by_user_id": "$ada", "created_at": "2026-12-31T12:00:00+00:00", "release_reason": null,
        "released_by_user_id": null, "released_at": null
    }'),
    ('tree_hold_members', '00000000-0000-4000-8000-000000000001', '{
        "company_id": "$company", "hold_id": "00000000-0000-4000-8000-000000000011",
        "issue_id": "00000000-0000-4000-8000-000000000001", "depth": 0, "status_before": "todo", "skipped": false,
        "held": true
    }'),
    ('issue_blockers', '$other', '{
        "company_id": "$company", "issue_id": "00000000-0000-4000-8000-000000000001", "blocker_id": "$other",
        "waiter_number": 2, "blocker_number": 1
    }'),
    ('issue_mentions', '$other', '{
        "company_id": "$company", "issue_id": "00000000-0000-4000-8000-000000000001",
        "source_id": "00000000-0000-4000-8000-000000000001", "source_kind": "description", "target_id": "$other",
        "source_number": 2, "target_number": 1
    }')
) copy (table_name, tied_to_id, data);
