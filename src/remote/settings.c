/* SPDX-License-Identifier: MIT */
/* What the server's own files say: Samba's and the export's settings. Only those that bear on speed are
 * taken, so no name or secret of the site reaches a result. */
#include "base/servers.h"
#include "probe/tree.h"
#include "remote/agent.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char *const samba_keys[] = {
	"aio read size",
	"aio write size",
	"case sensitive",
	"ea support",
	"kernel oplocks",
	"log level",
	"max smbd processes",
	"min receivefile size",
	"oplocks",
	"server max protocol",
	"server multi channel support",
	"server signing",
	"server smb encrypt",
	"smb encrypt",
	"smb2 leases",
	"smb2 max credits",
	"smb2 max read",
	"smb2 max write",
	"socket options",
	"store dos attributes",
	"strict allocate",
	"strict locking",
	"strict sync",
	"sync always",
	"use sendfile",
	"vfs objects",
	NULL,
};

static const char *const ganesha_keys[] = {
	"maxread", "maxwrite",	"prefread",   "prefwrite",	 "protocols",
	"sectype", "nb_worker", "nfs_commit", "rpc_ioq_thrdmax", "attr_expiration_time",
	NULL,
};

/* The value of the option `letter` on a process's command line, or NULL. */
static const char *option_of(struct tree *tree, const char *pid, char letter, const char *long_form)
{
	FILE *in = fopen(tree_printf(tree, "%s/proc/%s/cmdline", tree->root, pid), "r");
	char words[4096] = "";
	size_t size = in ? fread(words, 1, sizeof(words) - 2, in) : 0;

	if (in)
		fclose(in);
	for (const char *word = words; word < words + size; word += strlen(word) + 1) {
		if (word[0] == '-' && word[1] == letter)
			return tree_printf(tree, "%s", word[2] ? word + 2 : word + 3);
		if (long_form && strncmp(word, long_form, strlen(long_form)) == 0)
			return tree_printf(tree, "%s", word + strlen(long_form));
	}
	return NULL;
}

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && (isspace((unsigned char)end[-1]) || end[-1] == '"'))
		*--end = '\0';
	return text + strspn(text, " \t\"");
}

static bool holds(struct tree *tree, const char *path, const char *directory)
{
	const char *outer = tree_resolve(tree, "%s", path), *inner = tree_resolve(tree, "%s", directory);
	size_t length = outer ? strlen(outer) : 0;

	return outer && inner && strncmp(outer, inner, length) == 0 &&
	       (!inner[length] || inner[length] == '/' || outer[length - 1] == '/');
}

/* Takes "name = value" if it is one of the keys. Returns whether it gives a path that holds the directory. */
static bool take_setting(struct tree *tree, char *text, const char *prefix, const char *const *keys,
			 const char *directory, json_t *found)
{
	char *value = strchr(text, '=');

	if (!value)
		return false;
	*value++ = '\0';
	text = trim(text);
	for (; *keys; keys++) {
		if (strcasecmp(*keys, text) != 0)
			continue;

		char *key = tree_printf(tree, "%s.%s", prefix, *keys);

		for (char *space; (space = strchr(key, ' '));)
			*space = '_';
		json_set_text(found, key, trim(value));
	}
	return strcasecmp(text, "path") == 0 && holds(tree, trim(value), directory);
}

static bool read_samba(struct tree *tree, const char *path, const char *share, const char *directory,
		       json_t *found)
{
	json_t *own = json_object(), *section = found;
	bool serves = false;

	for (char **line = tree_split(tree, tree_text(tree, "%s", path), "\n", NULL); *line; line++) {
		char *text = trim(*line);

		if (*text == '[') {
			text[strcspn(text, "]")] = '\0';
			text = trim(text + 1);
			section = !strcasecmp(text, "global") ? found : !strcasecmp(text, share) ? own : NULL;
		} else if (section) {
			serves |= take_setting(tree, text, "samba", samba_keys, directory, section);
		}
	}
	json_object_update_new(found, own);
	return serves;
}

/* With several exports in the file, settings inside the others' blocks are left out. */
static bool read_ganesha(struct tree *tree, const char *path, const char *directory, json_t *found)
{
	json_t *block = json_object();
	bool serves = false, ours = false, is_export = false;
	int depth = 0;

	for (char **line = tree_split(tree, tree_text(tree, "%s", path), "\n", NULL); *line; line++) {
		(*line)[strcspn(*line, "#")] = '\0';
		for (char *text = *line, end = ';'; end; text++) {
			char *statement = text;

			text += strcspn(text, ";{}");
			end = *text;
			*text = '\0';
			if (!depth && *trim(statement))
				is_export = strcasecmp(trim(statement), "export") == 0;
			ours |= take_setting(tree, statement, "export", ganesha_keys, directory, block);
			depth += (end == '{') - (end == '}');
			if (end != '}' || depth)
				continue;
			if (ours || !is_export)
				json_object_update(found, block);
			json_object_clear(block);
			serves |= ours;
			ours = false;
		}
	}
	json_decref(block);
	json_set_text(found, "export.server", "nfs-ganesha");
	return serves;
}

/* Lines of the kernel server's table are "PATH CLIENT(OPTIONS)". The last match is taken. */
static bool read_kernel_exports(struct tree *tree, const char *directory, json_t *found)
{
	for (char **line = tree_split(tree, tree_text(tree, "/var/lib/nfs/etab"), "\n", NULL); *line;
	     line++) {
		char *options = strrchr(*line, '(');

		(*line)[strcspn(*line, " \t")] = '\0';
		if (options && holds(tree, *line, directory))
			json_set_text(found, "export.options",
				      tree_printf(tree, "%.*s", (int)strcspn(options + 1, ")"), options + 1));
	}
	if (!json_object_size(found))
		return false;
	json_set_text(found, "export.server", "kernel");
	if (tree_text(tree, "/proc/fs/nfsd/threads"))
		json_set_count(found, "export.threads", (uint64_t)tree_number(tree, "/proc/fs/nfsd/threads"));
	return true;
}

/* The configuration of a running server, if it is of the kind that we look for. */
static const char *file_of(struct tree *tree, const char *pid, const char *scheme)
{
	const char *name = isdigit((unsigned char)*pid) ? tree_text(tree, "/proc/%s/comm", pid) : NULL;
	const struct file_server *server = name ? file_server_find(scheme, name) : NULL;

	if (!server)
		return NULL;

	const char *path = option_of(tree, pid, server->file_letter, server->file_option);

	return path ? path : server->usual_file;
}

void agent_read_settings(const char *root, const char *scheme, const char *share, const char *directory,
			 json_t *conditions, json_t *unmeasured)
{
	bool smb = strcmp(scheme, "smb") == 0;

	if (!smb && strcmp(scheme, "nfs") != 0)
		return;

	struct tree tree = { root };
	const char *key = smb ? "samba.file" : "export.file", *path = "/var/lib/nfs/etab";
	json_t *found = json_object();
	bool serves = !smb && read_kernel_exports(&tree, directory, found);

	for (char **pid = tree_list(&tree, "/proc"); !serves && *pid; pid++) {
		json_object_clear(found);
		path = file_of(&tree, *pid, scheme);
		serves = path && (smb ? read_samba(&tree, path, share, directory, found)
				      : read_ganesha(&tree, path, directory, found));
	}
	json_set_text(conditions, key, serves ? path : NULL);
	if (serves)
		json_object_update(conditions, found);
	else
		json_set_text(unmeasured, key,
			      "no readable configuration of a running server names this directory");
	json_decref(found);
	tree_close(&tree);
}
