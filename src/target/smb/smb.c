/* SPDX-License-Identifier: MIT */
/* The smb:// target's calls. Each is one round trip: a call on a path opens, acts and closes in
 * one compound. */
#include "base/random.h"

#include "target/smb/session.h"
#include <strings.h>

static struct smb_file_id *id_of(struct file *file)
{
	return (struct smb_file_id *)file;
}

static struct smb_request *request_on(struct session *session)
{
	return smb_channel_request(&smb_session_of(session)->channel);
}

/* As on Windows, all opens of one file share a key, so a client does not break its own lease. */
static void ask_for_lease(const struct smb_session *s, struct smb_create *create)
{
	uint64_t hash = s->lease_salt;

	for (const char *c = create->path; *c; c++)
		hash = random_mix(hash + (unsigned char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c));
	put_le64(create->lease_key, s->lease_salt);
	put_le64(create->lease_key + 8, hash);
	create->lease_version = s->channel.terms.dialect < SMB_3_0 ? 1 : 2;
}

static enum status try_open(struct smb_session *s, struct smb_create *create)
{
	if (s->config->leases && !(create->options & SMB_CREATE_DIRECTORY))
		ask_for_lease(s, create);
	return smb_add_create(smb_channel_request(&s->channel), create) ? smb_call_one(s)
									: STATUS_INVALID_NAME;
}

/* SMB refuses to empty or replace a directory. */
static enum disposition for_directory(enum disposition disposition)
{
	if (disposition == DISPOSITION_SUPERSEDE || disposition == DISPOSITION_OVERWRITE_IF)
		return DISPOSITION_OPEN_IF;
	return disposition == DISPOSITION_OVERWRITE ? DISPOSITION_OPEN : disposition;
}

static enum status smb_open(struct session *session, struct file *file, const char *path,
			    enum disposition disposition, unsigned flags)
{
	struct smb_session *s = smb_session_of(session);
	const struct smb_reply *reply = &s->channel.replies[0];
	struct smb_opened opened;
	struct smb_create create = {
		.root = s->root,
		.path = path,
		.access = SMB_ACCESS_READ | (flags & OPEN_READ_ONLY ? 0 : SMB_ACCESS_WRITE),
		.disposition = flags & OPEN_DIRECTORY ? for_directory(disposition) : disposition,
		.options = flags & OPEN_DIRECTORY	? SMB_CREATE_DIRECTORY
			   : flags & OPEN_NOT_DIRECTORY ? SMB_CREATE_NON_DIRECTORY
							: 0,
	};

	if (!(flags & OPEN_DIRECTORY) && (flags & OPEN_WRITE_THROUGH || s->config->sync))
		create.options |= SMB_CREATE_WRITE_THROUGH;

	enum status status = try_open(s, &create);

	/* The key still belongs to a file that was renamed or removed while it was open. */
	if (status == STATUS_FAILED && create.lease_version && reply->header.status == NT_INVALID_PARAMETER) {
		session->detail.message[0] = '\0';
		s->lease_salt++;
		status = try_open(s, &create);
	}
	if (status == STATUS_OK && smb_parse_create(reply->message, &opened))
		*id_of(file) = opened.id;
	return status;
}

static enum status smb_close(struct session *session, struct file *file)
{
	return smb_close_id(smb_session_of(session), *id_of(file));
}

static void smb_submit(struct session *session, struct io *io)
{
	smb_channel_submit(&smb_session_of(session)->channel, io);
}

static struct io *smb_wait(struct session *session)
{
	struct smb_session *s = smb_session_of(session);
	struct io *io = smb_channel_wait(&s->channel);

	if (io && io->status == STATUS_BROKEN)
		smb_broken(s);
	else if (io && io->status != STATUS_OK)
		smb_status(s, s->channel.io_refusal);
	return io;
}

static enum status smb_transfer(struct session *session, struct io *io)
{
	smb_submit(session, io);
	smb_wait(session);
	return io->status;
}

static enum status smb_flush(struct session *session, struct file *file)
{
	smb_add_flush(request_on(session), id_of(file));
	return smb_call_one(smb_session_of(session));
}

/* A load file's levels are SMB1's own, or 1000 more than a class of MS-FSCC. */
static uint8_t class_of(unsigned level)
{
	switch (level) {
	case 0x101:
	case 1000 + SMB_FILE_BASIC:
		return SMB_FILE_BASIC;
	case 0:
	case 0x102:
	case 1000 + SMB_FILE_STANDARD:
		return SMB_FILE_STANDARD;
	case 0x103:
	case 1000 + SMB_FILE_EA:
		return SMB_FILE_EA;
	case 1000 + SMB_FILE_INTERNAL:
	case 1000 + SMB_FILE_NETWORK_OPEN:
	case 1000 + SMB_FILE_ATTRIBUTE_TAG:
		return (uint8_t)(level - 1000);
	default:
		return SMB_FILE_ALL;
	}
}

static enum status smb_stat(struct session *session, const char *path, unsigned level, struct file_info *info)
{
	struct smb_session *s = smb_session_of(session);
	struct smb_opened opened;

	if (!smb_begin_on_path(s, path, SMB_ACCESS_READ_ATTRIBUTES, 0))
		return STATUS_INVALID_NAME;
	smb_add_query_info(&s->channel.request, NULL, SMB_INFO_FILE, class_of(level));

	enum status status = smb_call_and_close(s);

	if (status == STATUS_OK && info && smb_parse_create(s->channel.replies[0].message, &opened))
		*info = (struct file_info){ opened.size, smb_is_directory(opened.attributes) };
	return status;
}

static enum status query(struct smb_session *s, const struct smb_file_id *id, enum smb_info_type type,
			 uint8_t info_class, struct span *output)
{
	smb_add_query_info(smb_channel_request(&s->channel), id, type, info_class);

	enum status status = smb_call_one(s);

	return status != STATUS_OK || smb_parse_query(s->channel.replies[0].message, output)
		       ? status
		       : smb_nonsense(s);
}

static enum status smb_fstat(struct session *session, struct file *file, unsigned level,
			     struct file_info *info)
{
	struct smb_session *s = smb_session_of(session);
	struct span output;
	enum status status = query(s, id_of(file), SMB_INFO_FILE, class_of(info ? 0 : level), &output);

	if (status == STATUS_OK && info && !smb_parse_standard_info(output, &info->size, &info->directory))
		return smb_nonsense(s);
	return status;
}

static enum status smb_statfs(struct session *session, struct space *space)
{
	struct smb_session *s = smb_session_of(session);
	struct span output;
	enum status status = query(s, &s->home, SMB_INFO_FILESYSTEM, SMB_FILESYSTEM_FULL_SIZE, &output);

	if (status == STATUS_OK && space &&
	    !smb_parse_full_size_info(output, &space->total_bytes, &space->free_bytes))
		return smb_nonsense(s);
	return status;
}

static enum status smb_touch(struct session *session, struct file *file)
{
	smb_add_set_times(request_on(session), id_of(file), smb_filetime(clock_wall_ns() / NS_PER_S));
	return smb_call_one(smb_session_of(session));
}

/* Delete-on-close would pass over a directory that is not empty without a word. */
static enum status smb_rmdir(struct session *session, const char *path)
{
	struct smb_session *s = smb_session_of(session);

	if (!smb_begin_on_path(s, path, SMB_ACCESS_DELETE, SMB_CREATE_DIRECTORY))
		return STATUS_INVALID_NAME;
	smb_add_set_delete(&s->channel.request, NULL);
	return smb_call_and_close(s);
}

static enum status smb_unlink(struct session *session, const char *path)
{
	struct smb_session *s = smb_session_of(session);
	struct file_info info = { .directory = true };

	if (!smb_begin_on_path(s, path, SMB_ACCESS_DELETE,
			       SMB_CREATE_NON_DIRECTORY | SMB_CREATE_DELETE_ON_CLOSE))
		return STATUS_INVALID_NAME;

	enum status status = smb_call_and_close(s);

	if (status != STATUS_IS_DIRECTORY)
		return status;
	/* A link to a directory is removed as a directory is. */
	if (smb_stat(session, path, 0, &info) == STATUS_BROKEN)
		return STATUS_BROKEN;
	if (info.directory && !smb_hides_symlink(s, path))
		return status;
	status = smb_rmdir(session, path);
	if (status == STATUS_NOT_EMPTY) {
		error_set(
			&session->detail,
			"the server hides a symlink there, and will not remove it; remove it on the server");
		return STATUS_FAILED;
	}
	return status;
}

static enum status smb_rename(struct session *session, const char *from, const char *to)
{
	struct smb_session *s = smb_session_of(session);

	if (!smb_begin_on_path(s, from, SMB_ACCESS_DELETE | SMB_ACCESS_READ_ATTRIBUTES, 0) ||
	    !smb_add_rename(&s->channel.request, NULL, s->root, to))
		return STATUS_INVALID_NAME;
	return smb_call_and_close(s);
}

static enum status smb_mkdir(struct session *session, const char *path)
{
	struct smb_session *s = smb_session_of(session);
	const struct smb_create create = { .root = s->root,
					   .path = path,
					   .access = SMB_ACCESS_READ_ATTRIBUTES,
					   .disposition = DISPOSITION_CREATE,
					   .options = SMB_CREATE_DIRECTORY };

	return smb_add_create(request_on(session), &create) ? smb_call_and_close(s) : STATUS_INVALID_NAME;
}

static enum status smb_lock(struct session *session, struct file *file, uint64_t offset, uint64_t length)
{
	smb_add_lock(request_on(session), id_of(file), offset, length,
		     SMB_LOCK_EXCLUSIVE | SMB_LOCK_FAIL_IMMEDIATELY);
	return smb_call_one(smb_session_of(session));
}

static enum status smb_unlock(struct session *session, struct file *file, uint64_t offset, uint64_t length)
{
	smb_add_lock(request_on(session), id_of(file), offset, length, SMB_LOCK_UNLOCK);
	return smb_call_one(smb_session_of(session));
}

static enum status smb_echo(struct session *session)
{
	smb_add_bare(request_on(session), SMB_ECHO);
	return smb_call_one(smb_session_of(session));
}

static enum status smb_idle(struct session *session)
{
	struct smb_session *s = smb_session_of(session);

	return smb_channel_idle(&s->channel) ? STATUS_OK : smb_broken(s);
}

static void smb_imitate_server(const json_t *server, json_t *settings)
{
	const char *always = json_get_text(server, "samba.sync_always");

	if (strcasecmp(always, "yes") == 0 || strcasecmp(always, "true") == 0)
		settings_set_default(settings, "fsync", "on");
}

const struct target_ops smb_target = {
	.scheme = "smb",
	.title = "SMB",
	.caps = TARGET_YIELDS | TARGET_STORES,
	.options = smb_options,
	.config_size = sizeof(struct smb_config),
	.file_size = sizeof(struct smb_file_id),
	.check = smb_check,
	.find_credentials = smb_find_credentials,
	.connect = smb_connect,
	.disconnect = smb_disconnect,
	.describe = smb_describe,
	.imitate_server = smb_imitate_server,
	.idle = smb_idle,
	.open = smb_open,
	.close = smb_close,
	.transfer = smb_transfer,
	.submit = smb_submit,
	.wait = smb_wait,
	.flush = smb_flush,
	.stat = smb_stat,
	.fstat = smb_fstat,
	.statfs = smb_statfs,
	.touch = smb_touch,
	.list = smb_list,
	.unlink = smb_unlink,
	.rename = smb_rename,
	.mkdir = smb_mkdir,
	.rmdir = smb_rmdir,
	.lock = smb_lock,
	.unlock = smb_unlock,
	.echo = smb_echo,
};
