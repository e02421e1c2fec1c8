BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('7753f7bc0cc94d98a5c95f300b0c0c85','week1','2026-03-20 22:59:00.000000','');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('321b778c72024d8bb51c5dd4c6295ed9','above_minimum','fe5f06fcb8104aeba3828fd3dfcd63f5','GradeCell');
INSERT INTO "base_cell" VALUES('42e36133a22443819b494fedceda2c00','unit_range','fe5f06fcb8104aeba3828fd3dfcd63f5','GradeCell');
INSERT INTO "base_cell" VALUES('f60e5bf8d6b645ffa7e76d10f1d4634a','range_order','fe5f06fcb8104aeba3828fd3dfcd63f5','GradeCell');
INSERT INTO "base_cell" VALUES('96e41f89d6e14def9e0aa067cbc0fbb4','length','fe5f06fcb8104aeba3828fd3dfcd63f5','GradeCell');
INSERT INTO "base_cell" VALUES('1accf5a6a5c04e2190b2e483cbedbba1','clip_length','fe5f06fcb8104aeba3828fd3dfcd63f5','GradeCell');
INSERT INTO "base_cell" VALUES('19c4065185d049198208739e1da41efa','clip_factor','fe5f06fcb8104aeba3828fd3dfcd63f5','GradeCell');
INSERT INTO "base_cell" VALUES('c963bf5580ff4a418b95076419503f91','lengths_written','fe5f06fcb8104aeba3828fd3dfcd63f5','GradeCell');
INSERT INTO "base_cell" VALUES('2983437378574933868f1028bf3fe725','answer-above_minimum','fe5f06fcb8104aeba3828fd3dfcd63f5','SolutionCell');
INSERT INTO "base_cell" VALUES('f07bf7df35a84fca8e032dbb67eecb32','answer-unit_range','fe5f06fcb8104aeba3828fd3dfcd63f5','SolutionCell');
INSERT INTO "base_cell" VALUES('32b1dbaff37b4b76891e4e2e26c904bf','answer-length','fe5f06fcb8104aeba3828fd3dfcd63f5','SolutionCell');
INSERT INTO "base_cell" VALUES('3f8aeac6e32848e184ea202df43c88e6','answer-clip_length','fe5f06fcb8104aeba3828fd3dfcd63f5','SolutionCell');
INSERT INTO "base_cell" VALUES('20ffb7cce90f4df3a56098ab15129b80','lengths_written','fe5f06fcb8104aeba3828fd3dfcd63f5','SolutionCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('91f0ce3c408f43f3aaef5d07afc08969','303d0d38abb54a1db633ca18796a0ac3','2983437378574933868f1028bf3fe725',NULL,NULL);
INSERT INTO "comment" VALUES('c9a2e135b6034129b1cecb0149ac6a3f','303d0d38abb54a1db633ca18796a0ac3','f07bf7df35a84fca8e032dbb67eecb32',NULL,NULL);
INSERT INTO "comment" VALUES('5e735b8df134441fab98f953bc4a8dae','303d0d38abb54a1db633ca18796a0ac3','32b1dbaff37b4b76891e4e2e26c904bf',NULL,NULL);
INSERT INTO "comment" VALUES('aaab7236ff9c419f97531c4c355616a4','303d0d38abb54a1db633ca18796a0ac3','3f8aeac6e32848e184ea202df43c88e6',NULL,NULL);
INSERT INTO "comment" VALUES('1da299e662a3440abfa4ab54a97c3735','303d0d38abb54a1db633ca18796a0ac3','20ffb7cce90f4df3a56098ab15129b80',NULL,'Right, but give an example.');
INSERT INTO "comment" VALUES('0eaec2366cd9443fa97008cfcfeab5f7','57307f069fab4ec68bc2f1f5a9906d5e','2983437378574933868f1028bf3fe725',NULL,NULL);
INSERT INTO "comment" VALUES('21050a0c5c7846d28b7b960537a46350','57307f069fab4ec68bc2f1f5a9906d5e','f07bf7df35a84fca8e032dbb67eecb32',NULL,NULL);
INSERT INTO "comment" VALUES('04791cace40448ada1248e51ddc64a4c','57307f069fab4ec68bc2f1f5a9906d5e','32b1dbaff37b4b76891e4e2e26c904bf',NULL,NULL);
INSERT INTO "comment" VALUES('239a974bb70c45f99734ed4b8501d480','57307f069fab4ec68bc2f1f5a9906d5e','3f8aeac6e32848e184ea202df43c88e6',NULL,NULL);
INSERT INTO "comment" VALUES('ae63a85de515441da206c5f3047d4b7f','57307f069fab4ec68bc2f1f5a9906d5e','20ffb7cce90f4df3a56098ab15129b80',NULL,NULL);
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('nbgrader');
INSERT INTO "course" VALUES('default_course');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('da21927bc8ba415086cee20746ecdd3e','303d0d38abb54a1db633ca18796a0ac3','321b778c72024d8bb51c5dd4c6295ed9',0.0,1.0,NULL,0);
INSERT INTO "grade" VALUES('775df149994f42dfb710fb9bc9bf762b','303d0d38abb54a1db633ca18796a0ac3','42e36133a22443819b494fedceda2c00',4.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('95f778feb5c84e86a94c7be67e282509','303d0d38abb54a1db633ca18796a0ac3','f60e5bf8d6b645ffa7e76d10f1d4634a',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('a147bca414b743b28e5ceac8022cdc52','303d0d38abb54a1db633ca18796a0ac3','96e41f89d6e14def9e0aa067cbc0fbb4',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('88014cb44ce2478f8110607f49642308','303d0d38abb54a1db633ca18796a0ac3','1accf5a6a5c04e2190b2e483cbedbba1',4.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('c44ca0c71f5f4a919e4ad5355fe2c5af','303d0d38abb54a1db633ca18796a0ac3','19c4065185d049198208739e1da41efa',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('106aa833eac54ba2a575d8b10c1bade0','303d0d38abb54a1db633ca18796a0ac3','c963bf5580ff4a418b95076419503f91',NULL,3.0,NULL,0);
INSERT INTO "grade" VALUES('0e9801bb7dc14de4942456160cfa104f','57307f069fab4ec68bc2f1f5a9906d5e','321b778c72024d8bb51c5dd4c6295ed9',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('c78878ca8e8644918c9ef1caf3519904','57307f069fab4ec68bc2f1f5a9906d5e','42e36133a22443819b494fedceda2c00',4.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('255dccd05f9a491d8d9c71b706542dbd','57307f069fab4ec68bc2f1f5a9906d5e','f60e5bf8d6b645ffa7e76d10f1d4634a',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('cdd2b298dcf546bdbcd7073fe18df299','57307f069fab4ec68bc2f1f5a9906d5e','96e41f89d6e14def9e0aa067cbc0fbb4',2.0,NULL,0.5,0);
INSERT INTO "grade" VALUES('21a0321b713b4478b1619d50057f1b82','57307f069fab4ec68bc2f1f5a9906d5e','1accf5a6a5c04e2190b2e483cbedbba1',1.33,NULL,NULL,0);
INSERT INTO "grade" VALUES('09d9c7311d744599a3cf69d3dc2d6fb7','57307f069fab4ec68bc2f1f5a9906d5e','19c4065185d049198208739e1da41efa',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('276f7e1ce2dc4c179483f3207f8a7379','57307f069fab4ec68bc2f1f5a9906d5e','c963bf5580ff4a418b95076419503f91',NULL,2.0,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('321b778c72024d8bb51c5dd4c6295ed9',3.0,'code');
INSERT INTO "grade_cells" VALUES('42e36133a22443819b494fedceda2c00',4.0,'code');
INSERT INTO "grade_cells" VALUES('f60e5bf8d6b645ffa7e76d10f1d4634a',1.0,'code');
INSERT INTO "grade_cells" VALUES('96e41f89d6e14def9e0aa067cbc0fbb4',2.0,'code');
INSERT INTO "grade_cells" VALUES('1accf5a6a5c04e2190b2e483cbedbba1',4.0,'code');
INSERT INTO "grade_cells" VALUES('19c4065185d049198208739e1da41efa',2.0,'code');
INSERT INTO "grade_cells" VALUES('c963bf5580ff4a418b95076419503f91',4.0,'markdown');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('fe5f06fcb8104aeba3828fd3dfcd63f5','week1','7753f7bc0cc94d98a5c95f300b0c0c85','{"name": "dl-autograder-is-missing-from-nbgrader_config.py", "display_name": "dl-autograder-is-missing-from-nbgrader_config.py", "language": "python"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('2983437378574933868f1028bf3fe725');
INSERT INTO "solution_cells" VALUES('f07bf7df35a84fca8e032dbb67eecb32');
INSERT INTO "solution_cells" VALUES('32b1dbaff37b4b76891e4e2e26c904bf');
INSERT INTO "solution_cells" VALUES('3f8aeac6e32848e184ea202df43c88e6');
INSERT INTO "solution_cells" VALUES('20ffb7cce90f4df3a56098ab15129b80');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "source_cell" VALUES('f66d9d12d99049a6bc1b6cba3f014c36','answer-above_minimum','code',0,'def above_minimum(x):
    """How far each entry lies above the smallest."""
    # YOUR CODE HERE
    raise NotImplementedError()','df8a43e4ea41bbb0c24a32ded29c8c44','fe5f06fcb8104aeba3828fd3dfcd63f5');
INSERT INTO "source_cell" VALUES('6715149b9c3142adb79f0c8187372a9d','above_minimum','code',1,'check("above_minimum")','73fc93e8fb7c0b5e830ada1b227a860c','fe5f06fcb8104aeba3828fd3dfcd63f5');
INSERT INTO "source_cell" VALUES('5c89763570524bfb8bb84acc8dbc290a','answer-unit_range','code',0,'def unit_range(x):
    """The entries, shifted and scaled to run from 0 to 1."""
    # YOUR CODE HERE
    raise NotImplementedError()','90feca0c2937d6efd5fa2d090f0975aa','fe5f06fcb8104aeba3828fd3dfcd63f5');
INSERT INTO "source_cell" VALUES('930f568eb1fe44569d9ea1a5194df701','unit_range','code',1,'check("unit_range")','2a67bd72b99550c64b743d9b99cddc8c','fe5f06fcb8104aeba3828fd3dfcd63f5');
INSERT INTO "source_cell" VALUES('415c09a5aa02484193856e787fc99837','range_order','code',1,'check("range_order")','1606775283bf5e9f8e3f2e038b01a2a7','fe5f06fcb8104aeba3828fd3dfcd63f5');
INSERT INTO "source_cell" VALUES('5b4c78f02b994fd7b717929e38ba3fe5','answer-length','code',0,'def length(v):
    """The Euclidean length."""
    # YOUR CODE HERE
    raise NotImplementedError()','08c79ad580bf6733a0154f73a5fd0ba9','fe5f06fcb8104aeba3828fd3dfcd63f5');
INSERT INTO "source_cell" VALUES('5be68781fe294cf9852cc9ba8c783e82','length','code',1,'check("length")','38946d9199a8896877ff6de4d39b602a','fe5f06fcb8104aeba3828fd3dfcd63f5');
INSERT INTO "source_cell" VALUES('0465fcd433a2489884350983b0c244f5','answer-clip_length','code',0,'def clip_length(v, limit):
    """The vector in the same direction, no longer than `limit`."""
    # YOUR CODE HERE
    raise NotImplementedError()','75ac351cdbf14278ab9209d214e49726','fe5f06fcb8104aeba3828fd3dfcd63f5');
INSERT INTO "source_cell" VALUES('5f7ccf78ee8740e3bc6d6aca01619910','clip_length','code',1,'check("clip_length")','7b73209babefe09e7cf998b7942bacac','fe5f06fcb8104aeba3828fd3dfcd63f5');
INSERT INTO "source_cell" VALUES('398f51eb2a1a4f2da49e62e630034c3b','clip_factor','code',1,'check("clip_factor")','bef9e2e4d0d1c4ce1fdc5198ccf5c227','fe5f06fcb8104aeba3828fd3dfcd63f5');
INSERT INTO "source_cell" VALUES('b27fad2fa30a4ed8bba024fdafd10a51','lengths_written','markdown',0,'YOUR ANSWER HERE','f2b7842467bc5e0a63b1c4063856d20a','fe5f06fcb8104aeba3828fd3dfcd63f5');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('s8',NULL,NULL,NULL,NULL);
INSERT INTO "student" VALUES('s9',NULL,NULL,NULL,NULL);
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('a9294a0944b94e768e1d9bf561a04b76','7753f7bc0cc94d98a5c95f300b0c0c85','s8','2026-03-20 10:00:00.000000',NULL);
INSERT INTO "submitted_assignment" VALUES('94139cd0adda46be983e55a226fd8e95','7753f7bc0cc94d98a5c95f300b0c0c85','s9','2026-03-22 10:00:00.000000',NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('303d0d38abb54a1db633ca18796a0ac3','a9294a0944b94e768e1d9bf561a04b76','fe5f06fcb8104aeba3828fd3dfcd63f5',0,NULL);
INSERT INTO "submitted_notebook" VALUES('57307f069fab4ec68bc2f1f5a9906d5e','94139cd0adda46be983e55a226fd8e95','fe5f06fcb8104aeba3828fd3dfcd63f5',0,1.583);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
