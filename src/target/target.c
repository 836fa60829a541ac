/* SPDX-License-Identifier: MIT */
/* The list of targets, and what they all share. */
#include "target/target.h"

#include <stdlib.h>
#include <string.h>

extern const struct target_ops null_target, tcp_target, smb_target, nfs_target;

const struct target_ops *const target_kinds[] = { &local_target, &null_target, &tcp_target,
						  &smb_target,	 &nfs_target,  NULL };
const char target_choices[] = "a directory, smb://, nfs://, tcp:// or null:";

_Static_assert(COUNT_OF(target_kinds) <= TARGET_KINDS_MOST, "the commands have no room for its options");

const struct option_def socket_options[] = {
	{ .name = "send-buffer",
	  OPTION_SIZE(struct socket_config, send_buffer, 0, GIB),
	  .flags = OPTION_SWEEPS,
	  .help = "Socket send buffer; by default the kernel tunes it" },
	{ .name = "receive-buffer",
	  OPTION_SIZE(struct socket_config, receive_buffer, 0, GIB),
	  .flags = OPTION_SWEEPS,
	  .help = "Socket receive buffer; by default the kernel tunes it" },
	{ .name = "nagle",
	  OPTION_FLAG(struct socket_config, nagle),
	  .initial = "off",
	  .flags = OPTION_SWEEPS,
	  .help = "Let TCP hold small messages back" },
	{ .name = "congestion",
	  OPTION_TEXT(struct socket_config, congestion),
	  .flags = OPTION_SWEEPS,
	  .argument = "NAME",
	  .help = "TCP congestion control, such as cubic or bbr" },
	{ 0 },
};

const struct target_ops *target_kind(const char *scheme, struct error *err)
{
	for (size_t i = 0; target_kinds[i]; i++)
		if (strcmp(target_kinds[i]->scheme, scheme) == 0)
			return target_kinds[i];
	error_usage(err, "there is no target \"%s://\"; use %s", scheme, target_choices);
	return NULL;
}

struct target *target_new(const char *name, const json_t *settings, struct error *err)
{
	struct target *result = NULL, *target = xcalloc(1, sizeof(*target));

	if (!url_parse(&target->url, name, err) || !(target->ops = target_kind(target->url.scheme, err)))
		goto out;
	target->settings = settings ? json_deep_copy(settings) : json_object();
	json_object_update(target->settings, target->url.settings);
	target->config = xcalloc(1, target->ops->config_size);
	if (!option_apply(target->ops->options, target->settings, target->config, err) ||
	    (target->ops->check && !target->ops->check(target, err))) {
		error_wrap(err, "%s", target->url.shown);
		goto out;
	}
	result = target;
	target = NULL;
out:
	target_free(target);
	return result;
}

void target_free(struct target *target)
{
	if (!target)
		return;
	url_free(&target->url);
	json_decref(target->settings);
	free(target->config);
	credentials_free(&target->credentials);
	free(target);
}

bool target_can(const struct target_ops *ops, enum op_kind kind)
{
	const bool has[OP_KINDS] = {
		[OP_OPEN] = ops->open,
		[OP_CLOSE] = ops->close,
		[OP_RENAME] = ops->rename,
		[OP_UNLINK] = ops->unlink,
		[OP_DELTREE] = ops->list && ops->unlink && ops->rmdir,
		[OP_RMDIR] = ops->rmdir,
		[OP_MKDIR] = ops->mkdir,
		[OP_STAT] = ops->stat,
		[OP_FSTAT] = ops->fstat,
		[OP_STATFS] = ops->statfs,
		[OP_TOUCH] = ops->touch,
		[OP_LIST] = ops->list,
		[OP_WRITE] = ops->transfer,
		[OP_READ] = ops->transfer,
		[OP_LOCK] = ops->lock,
		[OP_UNLOCK] = ops->unlock,
		[OP_FLUSH] = ops->flush,
		[OP_ECHO] = ops->echo,
	};

	return has[kind];
}

static char *copy_or_null(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

void credentials_copy(struct credentials *to, const struct credentials *from)
{
	credentials_free(to);
	to->domain = copy_or_null(from->domain);
	to->user = copy_or_null(from->user);
	to->password = copy_or_null(from->password);
}

void credentials_free(struct credentials *credentials)
{
	free(credentials->domain);
	free(credentials->user);
	free(credentials->password);
	*credentials = (struct credentials){ 0 };
}

bool session_error(struct session *session, enum status status, struct error *err)
{
	if (!session->detail.message[0])
		return error_set(err, "%s", status_name(status));
	if (status == STATUS_BROKEN || status == STATUS_FAILED)
		error_set(err, "%s", session->detail.message);
	else
		error_set(err, "%s (%s)", status_name(status), session->detail.message);
	session->detail.message[0] = '\0';
	return false;
}
