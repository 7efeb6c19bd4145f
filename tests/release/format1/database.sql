CREATE TABLE `headcount_codes` (
  `event_id` bigint(20) NOT NULL,
  `ordinal` bigint(20) NOT NULL COMMENT 'The order in which codes were added',
  `code_key` varchar(400) NOT NULL,
  `spelling` varchar(255) NOT NULL,
  `state` enum('free','issued','redeemed','void') NOT NULL,
  `registration_seq` bigint(20) NOT NULL,
  `redeemed_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`event_id`,`ordinal`),
  UNIQUE KEY `by_key` (`event_id`,`code_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO headcount_codes VALUES
(6,1,'key-1','Key-1','redeemed',1,1600000000000),
(6,2,'key-2','Key-2','issued',1,0),
(6,3,'key-3','Key-3','void',2,0),
(6,4,'key-4','Key-4','free',0,0),
(6,5,'key-5','Key-5','free',0,0),
(6,6,'key-6','Key-6','redeemed',3,1600000000000),
(6,7,'key-7','Key-7','free',0,0),
(6,8,'key-8','Key-8','redeemed',5,1600000000000),
(6,9,'key-9','Key-9','free',0,0),
(7,1,'a1','a1','issued',1,0),
(7,2,'A1','A1','free',0,0),
(7,3,'-007','-007','free',0,0);
CREATE TABLE `headcount_events` (
  `name` varchar(255) NOT NULL,
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `capacity` bigint(20) DEFAULT NULL,
  `max_per_user` bigint(20) DEFAULT NULL,
  `opens_ms` bigint(20) DEFAULT NULL,
  `closes_ms` bigint(20) DEFAULT NULL,
  `codes_expire_ms` bigint(20) DEFAULT NULL,
  `hold_seconds` bigint(20) NOT NULL DEFAULT 600,
  `offer_seconds` bigint(20) NOT NULL DEFAULT 86400,
  `waitlist` tinyint(1) NOT NULL DEFAULT 0,
  `waitlist_fill` tinyint(1) NOT NULL DEFAULT 0,
  `codes` tinyint(1) NOT NULL DEFAULT 0,
  `case_sensitive` tinyint(1) NOT NULL DEFAULT 0,
  `recount` tinyint(1) NOT NULL DEFAULT 0,
  `confirmed` bigint(20) NOT NULL DEFAULT 0,
  `held` bigint(20) NOT NULL DEFAULT 0,
  `waiting` bigint(20) NOT NULL DEFAULT 0,
  `option_count` bigint(20) NOT NULL DEFAULT 0,
  `version` bigint(20) NOT NULL DEFAULT 0 COMMENT 'Raised by every change, for Galera to certify',
  `last_seq` bigint(20) NOT NULL DEFAULT 0 COMMENT 'Numbers registrations, lanes and restocks',
  `last_notice` bigint(20) NOT NULL DEFAULT 0,
  `last_code` bigint(20) NOT NULL DEFAULT 0,
  `codes_used_to` bigint(20) NOT NULL DEFAULT 0 COMMENT 'No code up to this ordinal is free',
  `records_made` bigint(20) NOT NULL DEFAULT 0 COMMENT 'At least its rows in headcount_requests',
  `next_timer_ms` bigint(20) DEFAULT NULL COMMENT 'Its earliest row in headcount_timers',
  `due_ms` bigint(20) DEFAULT NULL COMMENT 'When a sweep must visit it',
  `queue` varchar(128) NOT NULL DEFAULT '' COMMENT 'The prefix that gets its notices',
  PRIMARY KEY (`name`),
  UNIQUE KEY `by_id` (`id`),
  KEY `by_due` (`due_ms`)
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO headcount_events VALUES
('conf',1,8,3,NULL,1602592000000,NULL,600,1000,1,0,0,0,0,5,2,5,3,27,17,2,0,0,14,1600000600000,1600000600000,'shop'),
('keys',6,8,NULL,NULL,NULL,NULL,600,86400,0,0,1,0,0,4,1,0,0,12,5,0,9,3,8,1600000600000,1600000600000,'shop'),
('later',4,NULL,NULL,1600000500000,1600000900000,NULL,600,86400,0,0,0,0,0,0,0,0,0,2,0,0,0,0,2,NULL,NULL,'shop'),
('mug',3,5,NULL,NULL,NULL,NULL,150,86400,1,1,0,1,1,2,1,1,0,11,6,2,0,0,8,1600086600000,1600086600000,'shop'),
('over',5,1,NULL,NULL,1599999995000,NULL,600,86400,0,0,0,0,0,0,0,0,0,3,0,0,0,0,3,NULL,NULL,'shop'),
('shirt',2,11,NULL,NULL,NULL,NULL,600,86400,0,0,0,0,0,6,3,0,0,11,8,1,0,0,6,1600000600000,1600000600000,'shop'),
('spring',7,3,NULL,NULL,NULL,1600000100000,600,86400,0,0,1,1,0,1,0,0,0,4,1,0,3,1,3,NULL,NULL,'shop');
CREATE TABLE `headcount_lanes` (
  `event_id` bigint(20) NOT NULL,
  `lane` bigint(20) NOT NULL,
  `options` text DEFAULT NULL,
  `quantity` int(11) NOT NULL,
  `head_seq` bigint(20) NOT NULL,
  PRIMARY KEY (`event_id`,`lane`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO headcount_lanes VALUES
(1,10,'[\"player\"]',2,9),
(1,12,'[\"vip\"]',1,11),
(1,15,NULL,3,14),
(1,17,NULL,1,16),
(3,4,NULL,4,3);
CREATE TABLE `headcount_options` (
  `event_id` bigint(20) NOT NULL,
  `name` varchar(255) NOT NULL,
  `capacity` bigint(20) DEFAULT NULL,
  `confirmed` bigint(20) NOT NULL,
  `held` bigint(20) NOT NULL,
  PRIMARY KEY (`event_id`,`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO headcount_options VALUES
(1,'crew',4,1,1),
(1,'player',3,2,1),
(1,'vip',1,0,1);
CREATE TABLE `headcount_outbox` (
  `queue` varbinary(128) NOT NULL,
  `event_id` bigint(20) NOT NULL,
  `number` bigint(20) NOT NULL,
  `notice` mediumtext NOT NULL,
  PRIMARY KEY (`queue`,`event_id`,`number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO headcount_outbox VALUES
('shop',3,1,'{\"type\":\"expired\",\"notice\":\"1600000200000-3-1\",\"at\":\"2020-09-13T12:30:00.000Z\",\"event\":\"mug\",\"status\":\"expired\",\"registration\":\"cart2.1\",\"user\":\"pat\",\"quantity\":3,\"available\":3}'),
('shop',3,2,'{\"type\":\"promoted\",\"notice\":\"1600000200000-3-2\",\"at\":\"2020-09-13T12:30:00.000Z\",\"event\":\"mug\",\"status\":\"held\",\"registration\":\"one mug\",\"user\":\"Sam\",\"quantity\":1,\"expires_at\":\"2020-09-14T12:30:00.000Z\",\"available\":2}');
CREATE TABLE `headcount_queues` (
  `id` varbinary(64) NOT NULL,
  `epoch` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO headcount_queues VALUES
('2d56b85751d93123',3);
CREATE TABLE `headcount_registrations` (
  `event_id` bigint(20) NOT NULL,
  `seq` bigint(20) NOT NULL,
  `name` varchar(255) NOT NULL,
  `fingerprint` bigint(20) DEFAULT NULL COMMENT 'Of its request; NULL for a step of an all',
  `state` enum('confirmed','held','waiting','cancelled','expired') NOT NULL DEFAULT 'confirmed',
  `quantity` int(11) NOT NULL DEFAULT 1,
  `created_ms` bigint(20) NOT NULL,
  `user_key` varchar(400) DEFAULT NULL COMMENT 'Case folding can lengthen a name',
  `user_spelling` varchar(255) DEFAULT NULL COMMENT 'NULL where it equals user_key',
  `options` text DEFAULT NULL COMMENT 'A sorted JSON array',
  `data` text DEFAULT NULL,
  `is_hold` tinyint(1) NOT NULL DEFAULT 0,
  `expires_ms` bigint(20) DEFAULT NULL COMMENT 'Stays once set: a row that keeps its size is updated in place',
  `codes` text DEFAULT NULL COMMENT 'The ordinals of its codes, separated by commas',
  PRIMARY KEY (`event_id`,`seq`),
  UNIQUE KEY `by_name` (`event_id`,`name`),
  KEY `by_user` (`user_key`,`event_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO headcount_registrations VALUES
(1,1,'ann',620878508768848656,'confirmed',2,1600000000000,'ann','Ann','[\"player\"]','{\"diet\":\"vegan\",\"tags\":[1,2.5,null],\"note\":\"it\'s \\\"so\\\";\\n\\\\ 🎟\"}',0,NULL,NULL),
(1,2,'bob',5081783550151667772,'expired',1,1600000000000,'bob',NULL,'[\"player\"]',NULL,1,1600000050000,NULL),
(1,3,'cy',3263835894974763651,'confirmed',1,1600000000000,'cy','Cy','[\"crew\"]','\"paid by card\"',1,1600000600000,NULL),
(1,4,'dee',5888124647573245203,'held',1,1600000000000,'strasse','Straße','[\"crew\",\"vip\"]','{\"seat\":\"aisle\"}',1,1600000900000,NULL),
(1,5,'eve',7370218100493815081,'confirmed',2,1600000000000,'eve@example.org','Eve@example.org',NULL,'{\"phone\":\"555-0100\"}',0,NULL,NULL),
(1,6,'fay',937490065211233201,'cancelled',1,1600000000000,'fay',NULL,NULL,'[7]',0,NULL,NULL),
(1,7,'gus',5776157799004434104,'held',1,1600000000000,'gus',NULL,'[\"player\"]',NULL,1,1600001060000,NULL),
(1,9,'hal',7447147843075352895,'waiting',2,1600000000000,'hal',NULL,'[\"player\"]',NULL,0,NULL,NULL),
(1,11,'ida',4717331170595166297,'waiting',1,1600000000000,'ida',NULL,'[\"vip\"]',NULL,0,NULL,NULL),
(1,13,'jo',6629141121369660929,'waiting',2,1600000000000,'jo',NULL,'[\"player\"]',NULL,1,NULL,NULL),
(1,14,'kim',8809766145403322475,'waiting',3,1600000000000,'kim',NULL,NULL,NULL,0,NULL,NULL),
(1,16,'lou',725796646663947023,'waiting',1,1600000000000,'lou',NULL,NULL,NULL,0,NULL,NULL),
(2,3,'some shirts',1440458618561695909,'confirmed',4,1600000000000,'=olga','=Olga',NULL,NULL,0,NULL,NULL),
(2,4,'a shirt',1165940973754333734,'expired',1,1600000000000,NULL,NULL,NULL,NULL,1,1600000020000,NULL),
(2,5,'cart1.1',NULL,'held',2,1600000000000,'pat','Pat',NULL,'{\"size\":\"M\"}',1,1600000600000,NULL),
(2,6,'cart4.2',NULL,'confirmed',1,1600000000000,NULL,NULL,NULL,NULL,0,NULL,NULL),
(2,7,'sent',3183930349931424808,'held',1,1600000000000,'007',NULL,NULL,'5',1,1600000600000,NULL),
(2,8,'unread',5865335128264179023,'confirmed',1,1600000200000,'abe','Abe',NULL,NULL,0,NULL,NULL),
(3,1,'cart1.2',NULL,'confirmed',2,1600000000000,'Pat',NULL,NULL,'{\"gift\":true}',1,1600000150000,NULL),
(3,2,'cart2.1',NULL,'expired',3,1600000000000,'pat',NULL,NULL,NULL,1,1600000150000,NULL),
(3,3,'big mug',8717974563067324288,'waiting',4,1600000000000,'Rae',NULL,NULL,NULL,0,NULL,NULL),
(3,5,'one mug',5238377138592779957,'held',1,1600000000000,'Sam',NULL,NULL,NULL,1,1600086600000,NULL),
(6,1,'two keys',2809630245206095017,'confirmed',2,1600000000000,'tom','Tom',NULL,NULL,0,NULL,'1,2'),
(6,2,'bad key',7552839857404204918,'cancelled',1,1600000000000,'uma','Uma',NULL,NULL,0,NULL,NULL),
(6,3,'flyer',4293942001041463161,'confirmed',1,1600000000000,'vic','Vic',NULL,NULL,0,NULL,'6'),
(6,4,'held key',3499780519848194177,'held',1,1600000000000,'wes','Wes',NULL,NULL,1,1600000600000,NULL),
(6,5,'cart4.1',NULL,'confirmed',1,1600000000000,'xia','Xia',NULL,NULL,0,NULL,'8'),
(7,1,'coupon',333463611160277667,'confirmed',1,1600000000000,'Yan',NULL,NULL,NULL,0,NULL,'1');
CREATE TABLE `headcount_requests` (
  `event_id` bigint(20) NOT NULL,
  `id` varchar(255) NOT NULL,
  `fingerprint` bigint(20) NOT NULL,
  `refused` tinyint(1) NOT NULL,
  `outcome` text DEFAULT NULL COMMENT 'A JSON object: the fields of its reply that a replay repeats',
  `forget_ms` bigint(20) DEFAULT NULL COMMENT 'NULL for an all that made registrations',
  PRIMARY KEY (`event_id`,`id`),
  KEY `by_age` (`forget_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO headcount_requests VALUES
(1,'ann:again',666460695965191227,1,'{\"event\":\"conf\",\"status\":\"user_limit\",\"message\":\"That is more than one user may have.\",\"registrations\":[\"ann\"]}',1600604800000),
(1,'bob:pay',7909725838230550302,1,'{\"event\":\"conf\",\"status\":\"expired\",\"message\":\"The hold has expired.\",\"registration\":\"bob\",\"user\":\"bob\",\"quantity\":1,\"options\":[\"player\"],\"available\":1}',1600604860000),
(1,'conf',2237056439206242344,0,NULL,1600604800000),
(1,'cy:pay',7937219469991403576,0,NULL,1600604800000),
(1,'dee:many',8821424746732577007,1,'{\"event\":\"conf\",\"status\":\"too_many\",\"message\":\"That is more than the registration has.\",\"registration\":\"dee\",\"user\":\"Straße\",\"quantity\":1,\"options\":[\"crew\",\"vip\"],\"data\":{\"seat\":\"aisle\"},\"expires_at\":\"2020-09-13T12:41:40.000Z\",\"available\":1}',1600604800000),
(1,'dee:more',4951223969968797418,0,NULL,1600604800000),
(1,'eve:cart',4382688481442893680,1,'{\"event\":\"conf\",\"status\":\"wrong_state\",\"step\":1,\"state\":\"confirmed\",\"message\":\"A sale is not released: use cancel.\",\"registration\":\"eve\",\"user\":\"Eve@example.org\",\"quantity\":2,\"data\":{\"phone\":\"555-0100\"},\"available\":1}',1600604800000),
(1,'eve:less',4119250504935505817,0,NULL,1600604800000),
(1,'eve:release',5398625536424552792,1,'{\"event\":\"conf\",\"status\":\"wrong_state\",\"state\":\"confirmed\",\"message\":\"A sale is not released: use cancel.\",\"registration\":\"eve\",\"user\":\"Eve@example.org\",\"quantity\":2,\"data\":{\"phone\":\"555-0100\"},\"available\":1}',1600604800000),
(1,'fay:pay',4956256575828801025,1,'{\"event\":\"conf\",\"status\":\"wrong_state\",\"state\":\"cancelled\",\"message\":\"Only a hold can be confirmed.\",\"registration\":\"fay\",\"user\":\"fay\",\"quantity\":1,\"data\":[7],\"available\":1}',1600604800000),
(1,'fay:quit',1873084525049982776,0,NULL,1600604800000),
(1,'max',2930826537615730178,1,'{\"event\":\"conf\",\"status\":\"full\",\"message\":\"There are not enough places.\",\"available\":1}',1600604800000),
(1,'ned',3704326283428356127,1,'{\"event\":\"conf\",\"status\":\"too_late\",\"message\":\"The deadline passed before this was decided.\"}',1600604800000),
(1,'nobody',6149595422118058026,1,'{\"event\":\"conf\",\"status\":\"unknown_registration\",\"message\":\"This event has no such registration.\"}',1600604800000),
(2,'cart1',4878363573616152267,0,NULL,NULL),
(2,'cart1:undo',9130593428349273536,1,'{\"event\":\"mug\",\"status\":\"wrong_state\",\"step\":2,\"state\":\"confirmed\",\"message\":\"A sale is not released: use cancel.\",\"registration\":\"cart1.2\",\"user\":\"Pat\",\"quantity\":2,\"data\":{\"gift\":true},\"available\":0}',1600604800000),
(2,'cart3',930616101962734181,1,'{\"event\":\"mug\",\"status\":\"full\",\"step\":2,\"message\":\"There are not enough places.\",\"available\":0}',1600604800000),
(2,'cart4',4582119940334730862,0,NULL,NULL),
(2,'damaged',1735866475781177647,0,NULL,1600604800000),
(2,'shirts',450618377217890457,0,NULL,1600604800000),
(3,'cart1',4878363573616152267,0,NULL,NULL),
(3,'cart1:pay',497958365613747128,0,NULL,1600604800000),
(3,'cart1:undo',9130593428349273536,1,'{\"event\":\"mug\",\"status\":\"wrong_state\",\"step\":2,\"state\":\"confirmed\",\"message\":\"A sale is not released: use cancel.\",\"registration\":\"cart1.2\",\"user\":\"Pat\",\"quantity\":2,\"data\":{\"gift\":true},\"available\":0}',1600604800000),
(3,'cart2',841760822312716259,0,NULL,NULL),
(3,'cart3',930616101962734181,1,'{\"event\":\"mug\",\"status\":\"full\",\"step\":2,\"message\":\"There are not enough places.\",\"available\":0}',1600604800000),
(3,'eve:cart',4382688481442893680,1,'{\"event\":\"conf\",\"status\":\"wrong_state\",\"step\":1,\"state\":\"confirmed\",\"message\":\"A sale is not released: use cancel.\",\"registration\":\"eve\",\"user\":\"Eve@example.org\",\"quantity\":2,\"data\":{\"phone\":\"555-0100\"},\"available\":1}',1600604800000),
(3,'mugs',7015328764732486560,0,NULL,1600604800000),
(3,'swap',3618624512032286243,1,'{\"event\":\"mug\",\"status\":\"full\",\"step\":1,\"message\":\"There are not enough places.\",\"available\":0}',1600604800000),
(4,'later',8214294778736071482,0,NULL,1600604800000),
(4,'too early',2425921469003181329,1,'{\"event\":\"later\",\"status\":\"not_open\",\"message\":\"This event is not open yet.\"}',1600604800000),
(5,'over',1539907093068402354,0,NULL,1600604800000),
(5,'sent:no',8371839197041585497,1,'{\"event\":\"over\",\"status\":\"closed\",\"message\":\"This event has closed.\"}',1600604800000),
(5,'too slow',8371839197041585497,1,'{\"event\":\"over\",\"status\":\"closed\",\"message\":\"This event has closed.\"}',1600604800000),
(6,'bad key:refund',665555844371543578,0,NULL,1600604800000),
(6,'cart4',4582119940334730862,0,NULL,NULL),
(6,'key:reuse',1235572766555758247,1,'{\"event\":\"keys\",\"status\":\"already_redeemed\",\"message\":\"This code was already used.\",\"code\":\"Key-1\",\"registration\":\"two keys\"}',1600604800000),
(6,'key:use',1235572766555758247,0,NULL,1600604800000),
(6,'keys',927906365864612238,0,NULL,1600604800000),
(6,'keys:fill',6680204053998284242,0,'{\"added\":9,\"duplicates\":1,\"case_duplicates\":1}',1600604800000),
(6,'no key',3630945930511045092,1,'{\"event\":\"keys\",\"status\":\"unknown_code\",\"message\":\"This event has no such code.\"}',1600604800000),
(6,'void key',4348334640761517177,1,'{\"event\":\"keys\",\"status\":\"void\",\"message\":\"This code was cancelled.\",\"code\":\"Key-3\",\"registration\":\"bad key\"}',1600604800000),
(7,'bdc995ba8e9eb29f03f447fa4068b719:2',1588182333324503127,0,NULL,1600604800000),
(7,'bdc995ba8e9eb29f03f447fa4068b719:3',6407980661099863276,0,'{\"added\":3,\"duplicates\":1}',1600604800000),
(7,'spring',4937303358893053236,0,NULL,1600604800000);
CREATE TABLE `headcount_restocks` (
  `event_id` bigint(20) NOT NULL,
  `seq` bigint(20) NOT NULL,
  `producer` varchar(255) DEFAULT NULL,
  `quantity` bigint(20) NOT NULL,
  `created_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`event_id`,`seq`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO headcount_restocks VALUES
(2,1,'mill',13,1600000000000),
(2,2,NULL,-2,1600000000000);
CREATE TABLE `headcount_schema` (
  `version` int(11) NOT NULL,
  PRIMARY KEY (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO headcount_schema VALUES
(1);
CREATE TABLE `headcount_timers` (
  `event_id` bigint(20) NOT NULL,
  `due_ms` bigint(20) NOT NULL,
  `first_seq` bigint(20) NOT NULL,
  `last_seq` bigint(20) NOT NULL,
  PRIMARY KEY (`event_id`,`due_ms`,`first_seq`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO headcount_timers VALUES
(1,1600000600000,3,3),
(1,1600000600000,4,4),
(1,1600000900000,4,4),
(1,1600001060000,7,7),
(2,1600000600000,5,5),
(2,1600000600000,7,7),
(3,1600086600000,5,5),
(6,1600000600000,4,4);
CREATE TABLE `headcount_waiters` (
  `event_id` bigint(20) NOT NULL,
  `seq` bigint(20) NOT NULL,
  `lane` bigint(20) NOT NULL,
  PRIMARY KEY (`event_id`,`seq`),
  KEY `by_lane` (`event_id`,`lane`,`seq`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO headcount_waiters VALUES
(1,9,10),
(1,13,10),
(1,11,12),
(1,14,15),
(1,16,17),
(3,3,4);
CREATE ALGORITHM=UNDEFINED SQL SECURITY DEFINER VIEW `headcount_live_tallies` AS select `e`.`name` AS `name`,`e`.`capacity` AS `capacity`,`e`.`confirmed` AS `confirmed`,`e`.`waiting` AS `waiting`,`e`.`held` - if(`e`.`next_timer_ms` <= timestampdiff(MICROSECOND,'1970-01-01',utc_timestamp(3)) DIV 1000,(select cast(coalesce(sum(`r`.`quantity`),0) as signed) from (`headcount_timers` `t` FORCE INDEX (PRIMARY) straight_join `headcount_registrations` `r` FORCE INDEX (PRIMARY) on(`r`.`event_id` >= `t`.`event_id` + 0 * `t`.`first_seq` and `r`.`seq` >= `t`.`first_seq` and `r`.`event_id` <= `t`.`event_id` + 0 * `t`.`last_seq` and `r`.`seq` <= `t`.`last_seq`)) where `t`.`event_id` = `e`.`id` and `r`.`state` = 'held' and `r`.`expires_ms` = `t`.`due_ms` and `t`.`due_ms` <= timestampdiff(MICROSECOND,'1970-01-01',utc_timestamp(3)) DIV 1000),0) AS `held` from `headcount_events` `e`;
CREATE ALGORITHM=UNDEFINED SQL SECURITY DEFINER VIEW `headcount_availability` AS select `headcount_live_tallies`.`name` AS `event`,`headcount_live_tallies`.`capacity` AS `capacity`,`headcount_live_tallies`.`confirmed` AS `confirmed`,`headcount_live_tallies`.`held` AS `held`,`headcount_live_tallies`.`waiting` AS `waiting`,greatest(`headcount_live_tallies`.`capacity` - `headcount_live_tallies`.`confirmed` - `headcount_live_tallies`.`held`,0) AS `available` from `headcount_live_tallies`;
CREATE ALGORITHM=UNDEFINED SQL SECURITY DEFINER VIEW `headcount_roster` AS select `e`.`name` AS `event`,`r`.`name` AS `registration`,coalesce(`r`.`user_spelling`,`r`.`user_key`) AS `user`,`r`.`user_key` AS `user_key`,`r`.`quantity` AS `quantity`,coalesce(`r`.`options`,'[]') AS `options`,if(`r`.`state` = 'held' and `r`.`expires_ms` <= timestampdiff(MICROSECOND,'1970-01-01',utc_timestamp(3)) DIV 1000,'expired',`r`.`state`) AS `status`,cast(TIMESTAMP'1970-01-01 00:00:00' + interval `r`.`created_ms` * 1000 microsecond as datetime(3)) AS `created_at`,cast(TIMESTAMP'1970-01-01 00:00:00' + interval if(`r`.`state` in ('held','expired'),`r`.`expires_ms`,NULL) * 1000 microsecond as datetime(3)) AS `expires_at`,`r`.`data` AS `data` from (`headcount_events` `e` join `headcount_registrations` `r` on(`r`.`event_id` = `e`.`id`));
CREATE ALGORITHM=UNDEFINED SQL SECURITY DEFINER VIEW `headcount_code_list` AS select `e`.`name` AS `event`,`c`.`spelling` AS `code`,if(`c`.`state` in ('free','issued') and `e`.`codes_expire_ms` <= timestampdiff(MICROSECOND,'1970-01-01',utc_timestamp(3)) DIV 1000,'expired',`c`.`state`) AS `status`,`r`.`name` AS `registration`,cast(TIMESTAMP'1970-01-01 00:00:00' + interval nullif(`c`.`redeemed_ms`,0) * 1000 microsecond as datetime(3)) AS `redeemed_at` from ((`headcount_events` `e` join `headcount_codes` `c` on(`c`.`event_id` = `e`.`id`)) left join `headcount_registrations` `r` on(`r`.`event_id` = `c`.`event_id` and `r`.`seq` = `c`.`registration_seq`));
CREATE ALGORITHM=UNDEFINED SQL SECURITY DEFINER VIEW `headcount_supply` AS select `e`.`name` AS `event`,`s`.`producer` AS `producer`,`s`.`quantity` AS `quantity`,cast(TIMESTAMP'1970-01-01 00:00:00' + interval `s`.`created_ms` * 1000 microsecond as datetime(3)) AS `created_at` from (`headcount_events` `e` join `headcount_restocks` `s` on(`s`.`event_id` = `e`.`id`));
