/* SPDX-License-Identifier: MIT */
/* The nfs:// target: its options, its table of calls, and what it says about a connection. */
#include "base/units.h"

#include "target/nfs/calls.h"
#include "target/nfs/connect.h"
#include "target/nfs/explain.h"
#include <string.h>

static const struct option_def nfs_options[] = {
	{ .name = "nfs-version",
	  OPTION_CHOICE(struct nfs_config, version, "auto", "3", "4.1", "4.2"),
	  .initial = "auto",
	  .flags = OPTION_SWEEPS,
	  .help = "NFS version; auto takes the highest in which the server has the path" },
	{ .name = "rsize",
	  OPTION_SIZE(struct nfs_config, rsize, 512, 64 * MIB),
	  .flags = OPTION_SWEEPS,
	  .help = "Largest NFS read; by default the server's choice, up to 1M" },
	{ .name = "wsize",
	  OPTION_SIZE(struct nfs_config, wsize, 512, 64 * MIB),
	  .flags = OPTION_SWEEPS,
	  .help = "Largest NFS write; by default the server's choice, up to 1M" },
	{ .name = "stable",
	  OPTION_CHOICE(struct nfs_config, stable, "unstable", "data", "file"),
	  .initial = "unstable",
	  .flags = OPTION_SWEEPS,
	  .help = "What each NFS write puts on stable storage; the rest is committed at flush and close" },
	{ .name = "uid",
	  OPTION_COUNT(struct nfs_config, uid, 0, UINT32_MAX),
	  .help = "User to act as on an NFS server; by default your own" },
	{ .name = "gid",
	  OPTION_COUNT(struct nfs_config, gid, 0, UINT32_MAX),
	  .help = "Group to act as on an NFS server; by default your own" },
	{ .name = "reserved-port",
	  OPTION_FLAG(struct nfs_config, reserved_port),
	  .initial = "on",
	  .help = "Reach NFS from a port under 1024, if this process may" },
	{ .name = "portmap-port",
	  OPTION_COUNT(struct nfs_config, portmap_port, 1, UINT16_MAX),
	  .initial = "111",
	  .argument = "PORT",
	  .help = "Port of the port mapper, for NFS 3" },
	{ .name = "mount-port",
	  OPTION_COUNT(struct nfs_config, mount_port, 1, UINT16_MAX),
	  .argument = "PORT",
	  .help = "Port of MOUNT, for NFS 3; the port mapper is then not asked" },
	{ OPTION_TABLE(struct nfs_config, socket, socket_options) },
	{ 0 },
};

static bool nfs_check(const struct target *target, struct error *err)
{
	if (target->url.user || target->url.password)
		return error_usage(
			err, "NFS takes no user name or password; choose the user with --uid and --gid");
	return true;
}

static struct session *nfs_connect(const struct target *target, const struct session_setup *setup,
				   struct error *err)
{
	struct nfs_session *s = nfs_session_new(target, setup);

	if (nfs_attach(s, err))
		return &s->base;
	nfs_session_free(s);
	return NULL;
}

static void nfs_disconnect(struct session *session)
{
	struct nfs_session *s = nfs_session_of(session);

	/* Their buffers may be gone by now, so they cannot be finished. */
	if (s->pieces_used)
		channel_break(&s->channel, "transfers were abandoned");
	nfs_abandon_files(s);
	nfs_session_free(s);
}

static void warn_of_size(json_t *warnings, const char *option, uint64_t asked, uint32_t size)
{
	if (asked > size)
		json_add_once(warnings, "--%s %s is more than the server allows, so %s was used", option,
			      format_size(asked).text, format_size(size).text);
}

static void add_warnings(const struct nfs_session *s, json_t *warnings)
{
	warn_of_size(warnings, "rsize", s->config->rsize, s->rsize);
	warn_of_size(warnings, "wsize", s->config->wsize, s->wsize);
	if (s->window < s->setup.depth)
		json_add_once(warnings,
			      "only %u NFS requests can be in flight for each client, not --depth %u; add "
			      "clients for more",
			      s->window, s->setup.depth);
	if (s->fell_back)
		json_add_once(warnings,
			      "NFS 3 was used, because the server does not offer this path in NFS 4; "
			      "--nfs-version 4.1 shows why");
	if (s->version == NFS_3 && s->setup.replay)
		json_add_once(warnings,
			      "NFS 3 has no locks of its own: any LockX and UnlockX is counted as skipped, "
			      "and is not sent");
}

static void nfs_describe(struct session *session, json_t *negotiated, json_t *warnings)
{
	struct nfs_session *s = nfs_session_of(session);

	json_set_text(negotiated, "version", nfs_version_name(s->version));
	json_set_count(negotiated, "rsize", s->rsize);
	json_set_count(negotiated, "wsize", s->wsize);
	json_set_text(negotiated, "stable", option_find(nfs_options, "stable")->choices[s->config->stable]);
	json_set_count(negotiated, "uid", s->user.uid);
	json_set_count(negotiated, "gid", s->user.gid);
	json_set_flag(negotiated, "reserved_port", s->reserved_port);
	if (s->version != NFS_3) {
		json_set_count(negotiated, "slots", s->v4.slots);
		json_set_count(negotiated, "lease_seconds", s->lease_seconds);
	}
	socket_describe(s->channel.link.watch.fd, negotiated);
	add_warnings(s, warnings);
}

static enum status nfs_echo(struct session *session)
{
	struct nfs_session *s = nfs_session_of(session);

	return nfs_conclude(s, s->protocol->ping(s));
}

/* Every request renews the lease, so only a quiet client has to send one for that. */
static enum status nfs_idle(struct session *session)
{
	struct nfs_session *s = nfs_session_of(session);

	if (clock_now_ns() - s->channel.sent_ns < s->quiet_ns)
		return nfs_conclude(s, NFS_OK);
	nfs_drain(s);
	return nfs_echo(session);
}

static void nfs_imitate_server(const json_t *server, json_t *settings)
{
	const char *stable = settings_get(settings, "stable");

	settings_set_default(settings, "scan", "off");
	if (strstr(json_get_text(server, "export.options"), ",async"))
		return;
	settings_set_default(settings, "flush-on-close", "on");
	if (strcmp(json_get_text(server, "export.server"), "nfs-ganesha") !=
	    0) /* which flushes no directory */
		settings_set_default(settings, "sync-dirs", "all");
	if (stable && strcmp(stable, "unstable") != 0)
		settings_set_default(settings, "sync", "on");
}

const struct target_ops nfs_target = {
	.scheme = "nfs",
	.title = "NFS",
	.caps = TARGET_YIELDS | TARGET_STORES,
	.options = nfs_options,
	.config_size = sizeof(struct nfs_config),
	.file_size = sizeof(struct nfs_open *),
	.check = nfs_check,
	.connect = nfs_connect,
	.disconnect = nfs_disconnect,
	.describe = nfs_describe,
	.imitate_server = nfs_imitate_server,
	.idle = nfs_idle,
	.open = nfs_open,
	.close = nfs_close,
	.transfer = nfs_transfer,
	.submit = nfs_submit,
	.wait = nfs_wait,
	.flush = nfs_flush,
	.stat = nfs_stat,
	.fstat = nfs_fstat,
	.statfs = nfs_statfs,
	.touch = nfs_touch,
	.list = nfs_list,
	.unlink = nfs_unlink,
	.rename = nfs_rename,
	.mkdir = nfs_mkdir,
	.rmdir = nfs_rmdir,
	.lock = nfs_lock,
	.unlock = nfs_unlock,
	.echo = nfs_echo,
};
