DROP TABLE wp_wpgo_keys;
CREATE TABLE `wp_wpgo_keys` (
  `id` char(64) NOT NULL,
  `seal` char(8) NOT NULL,
  `fingerprint` char(64) NOT NULL,
  `state` varchar(16) NOT NULL,
  `post_id` bigint(20) unsigned NOT NULL DEFAULT 0,
  `last_post_id` bigint(20) unsigned NOT NULL DEFAULT 0,
  `reply` longtext DEFAULT NULL,
  `reply_expires` bigint(20) unsigned DEFAULT NULL,
  `expires` bigint(20) unsigned NOT NULL,
  PRIMARY KEY (`id`),
  KEY `post_id` (`post_id`),
  KEY `reply_expires` (`reply_expires`),
  KEY `expires` (`expires`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_520_ci;
INSERT INTO wp_wpgo_keys VALUES ('47e6574bdce8076c7c4197e27ccb505c3b59f2aead11c08b57361ac2e6da6358', 'c60f0cdd', 'b8ff970df413c7e5dfa8b59d6cc097e64c020b147f14d27974d1b3f4ef0fca58', 'done', '0', '76', 'XSomQ2l6ggKOvfU0NL/jQsEinvlc2vi2zLUDA9Q3peSQcf1jKlnqNjtFtdLnCfkpK2JWxSjAciVn7jDKztBveLp93wMBzDz9NO19AQRmK/O47Uvs761GyKNrZ6/FynXQH6cmhbYiAzBdmEh9B09uKwtrucTsRj694PheinsB5AZEKHh9nzuyc1E4HNikwVDf/sznthxe23r7Fk4tUw2MyQSPfh+nq1ozNhZt1J/HtIU=', '1799212971', '1806384171');
INSERT INTO wp_wpgo_keys VALUES ('5408102aeb9988264757c168bc74670e59583b96c06c3075d956940da24b25ef', 'a4abdb70', '852ecd4587f2ff5efdfb8b2989c4f392ef1ea1362789e3196a96aa204d62c9c2', 'begun', '0', '78', NULL, NULL, '1806384171');
DROP TABLE wp_wpgo_changes;
CREATE TABLE `wp_wpgo_changes` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `seq` bigint(20) unsigned DEFAULT NULL,
  `kind` varchar(8) NOT NULL,
  `type` varchar(32) NOT NULL,
  `item` bigint(20) unsigned NOT NULL,
  `access` varchar(10) NOT NULL,
  `owner` bigint(20) unsigned NOT NULL,
  `spreads` tinyint(1) NOT NULL,
  `logged` bigint(20) unsigned NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `seq` (`seq`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_520_ci;
INSERT INTO wp_wpgo_changes VALUES ('1', '1', 'start', '', '0', 'closed', '0', '0', '1798608171000000');
INSERT INTO wp_wpgo_changes VALUES ('2', '2', 'post', 'post', '4242', 'open', '1', '0', '1798608172000000');
INSERT INTO wp_wpgo_changes VALUES ('3', NULL, 'term', 'category', '4243', 'open', '0', '1', '1798608173000000');
DROP TABLE wp_wpgo_webhooks;
CREATE TABLE `wp_wpgo_webhooks` (
  `id` char(64) NOT NULL,
  `url` text NOT NULL,
  `secret` varchar(128) NOT NULL,
  `owner` bigint(20) unsigned NOT NULL,
  `place` varchar(64) NOT NULL,
  `message_id` varchar(64) DEFAULT NULL,
  `message` longtext DEFAULT NULL,
  `failures` int(10) unsigned NOT NULL DEFAULT 0,
  `next_try` bigint(20) unsigned NOT NULL DEFAULT 0,
  `last_error` text DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_520_ci;
INSERT INTO wp_wpgo_webhooks VALUES (SHA2('https://backend.example/hook', 256), 'https://backend.example/hook', 'whsec_testtesttesttesttesttesttesttest', '1', '1.1.0123456789abcdef', 'msg_sample', '{"type":"site.reset"}', '2', '4102444800', 'status 503');
UPDATE wp_options SET option_value = '1' WHERE option_name = 'wpgo_companion_schema';
