/* SPDX-License-Identifier: MIT */
/* The parts of --server that need no server: names, quoting, the lines, and the server's settings. */
#include "base/random.h"
#include "os/clock.h"
#include "remote/agent.h"
#include "remote/line.h"
#include "remote/shell.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

TEST(a_server_is_named_as_in_rsync)
{
	static const char *const cases[][3] = {
		{ "nas:/tank/media", "nas", "/tank/media" },
		{ "me@nas:media", "me@nas", "media" },
		{ "me@[fe80::1]:/a:b", "me@fe80::1", "/a:b" },
		{ "/tank/a:b", NULL, "/tank/a:b" },
		{ "./nas:x", NULL, "./nas:x" },
	};
	static const char *const refused[] = { "", "nas:", ":/tank", "-oProxyCommand=x:/tank",
					       "smb://nas/media" };
	struct server_name name;
	struct error err;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_true(shell_parse_server(&name, cases[i][0], &err));
		assert_string_equal(name.host ? name.host : "none", cases[i][1] ? cases[i][1] : "none");
		assert_string_equal(name.directory, cases[i][2]);
		free(name.host);
		free(name.directory);
	}
	for (size_t i = 0; i < COUNT_OF(refused); i++) {
		assert_false(shell_parse_server(&name, refused[i], &err));
		assert_int_equal(err.kind, ERROR_USAGE);
		free(name.host);
		free(name.directory);
	}
}

TEST(a_shell_reads_a_quoted_word_back_unchanged)
{
	const char *text = "/o'pt/a b/$HOME`id`;*\\\"";
	char *word = shell_quote(text), *command = xasprintf("printf %%s %s", word), got[64] = "";
	FILE *shell = popen(command, "r"); // NOLINT(cert-env33-c)

	assert_non_null(fgets(got, sizeof(got), shell));
	assert_int_equal(pclose(shell), 0);
	assert_string_equal(got, text);
	free(word);
	free(command);
}

TEST(any_bytes_survive_packing)
{
	struct random random = { 1 };

	for (size_t size = 1; size < 300; size++) {
		uint8_t bytes[300];
		struct buffer back = { 0 };

		for (size_t i = 0; i < size; i++)
			bytes[i] = random_below(&random, 4) ? (uint8_t)random_next(&random) : '%';

		json_t *packed = line_pack_bytes(bytes, size);

		line_unpack_bytes(json_string_value(packed), &back);
		assert_int_equal(back.length, size);
		assert_memory_equal(back.data, bytes, size);
		buffer_free(&back);
		json_decref(packed);
	}
}

TEST(a_message_is_found_among_banners_and_in_pieces)
{
	const char *first = "Welcome!\n{not json\n[1]\n{\"a\":", *second = "7}\n";
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);

	struct line line = { ends[0], ends[0] };

	assert_true(write(ends[1], first, strlen(first)) > 0);
	assert_null(line_receive(&line, NS_PER_MS));
	assert_false(line.ended);
	assert_true(write(ends[1], second, strlen(second)) > 0);
	close(ends[1]);

	json_t *message = line_receive(&line, NS_PER_S);

	assert_int_equal(json_get_count(message, "a"), 7);
	assert_null(line_receive(&line, NS_PER_S));
	assert_true(line.ended);
	json_decref(message);
	buffer_free(&line.received);
	close(ends[0]);
}

static json_t *settings_of(const char *scheme, const char *share, const char *directory)
{
	char *root = realpath("tests/data/server", NULL);
	json_t *conditions = json_object(), *unmeasured = json_object();

	agent_read_settings(root, scheme, share, directory, conditions, unmeasured);
	json_object_set_new(conditions, "unmeasured", unmeasured);
	free(root);
	return conditions;
}

TEST(a_shares_own_settings_override_the_global_ones)
{
	json_t *found = settings_of("smb", "MEDIA", "/tank/media");

	assert_string_equal(json_get_text(found, "samba.file"), "/etc/samba/smb.conf");
	assert_string_equal(json_get_text(found, "samba.sync_always"), "yes");
	assert_string_equal(json_get_text(found, "samba.server_signing"), "mandatory");
	assert_int_equal(json_object_size(found), 4); /* nothing of the other share, and no account */
	json_decref(found);
}

TEST(another_kind_of_share_is_not_given_the_settings_of_an_export)
{
	json_t *found = settings_of("webdav", "tank", "/tank/media");

	assert_null(json_object_get(found, "export.options"));
	assert_int_equal(json_object_size(json_object_get(found, "unmeasured")), 0);
	json_decref(found);
}

TEST(an_export_is_found_by_its_directory)
{
	json_t *kernel = settings_of("nfs", "tank", "/tank/media"),
	       *ganesha = settings_of("nfs", "home", "/tank/home");
	json_t *neither = settings_of("nfs", "etc", "/etc");

	assert_string_equal(json_get_text(kernel, "export.options"), "rw,async,wdelay");
	assert_string_equal(json_get_text(ganesha, "export.server"), "nfs-ganesha");
	assert_string_equal(json_get_text(ganesha, "export.maxwrite"), "32768");
	assert_string_equal(json_get_text(ganesha, "export.rpc_ioq_thrdmax"), "2");
	assert_true(json_is_null(json_object_get(neither, "export.file")));
	assert_contains(json_get_text(json_object_get(neither, "unmeasured"), "export.file"), "no readable");
	json_decref(kernel);
	json_decref(ganesha);
	json_decref(neither);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_server_is_named_as_in_rsync),
		cmocka_unit_test(a_shell_reads_a_quoted_word_back_unchanged),
		cmocka_unit_test(any_bytes_survive_packing),
		cmocka_unit_test(a_message_is_found_among_banners_and_in_pieces),
		cmocka_unit_test(a_shares_own_settings_override_the_global_ones),
		cmocka_unit_test(an_export_is_found_by_its_directory),
		cmocka_unit_test(another_kind_of_share_is_not_given_the_settings_of_an_export),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
