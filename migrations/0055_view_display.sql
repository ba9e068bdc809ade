-- A saved view opens in the layout and the order that it was saved with.
ALTER TABLE status_cards ADD display jsonb NOT NULL DEFAULT '{"layout": "list", "order": "priority"}';
