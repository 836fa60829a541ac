/* SPDX-License-Identifier: MIT */
/* Makes and ends an NFS 4 client id and its session. Each sharebench client is a client of its own to the
 * server, as if it were another host. */
#include "os/system.h"
#include "target/nfs/compound.h"
#include "target/nfs/connect.h"
#include "target/nfs/explain.h"

#include <inttypes.h>
#include <stdio.h>

enum { OPERATIONS_WANTED = 8, OPERATIONS_NEEDED = 6, MESSAGE_NEEDED = 2 * NFS_OVERHEAD, PAGE = 4096 };
enum { LEASE_IF_UNSAID = 15 }; /* seconds */

static uint32_t exchange_id(struct nfs_session *s)
{
	struct nfs4_compound c = compound_begin_bare(s);
	char name[320];

	snprintf(name, sizeof(name), "sharebench %s %016" PRIx64, system_host_name().text, s->id);
	nfs4_put_exchange_id(&c, name, s->id);

	uint32_t code = compound_call_bare(s);

	if (code == NFS_OK)
		nfs4_get_exchange_id(&s->channel.in, &s->v4);
	s->has_client_id = code == NFS_OK;
	return nfs_checked(s, code);
}

static bool lacks_version(uint32_t code)
{
	return code == NFS_ERR_MINOR_VERS_MISMATCH || code == NFS_ERR_OP_ILLEGAL || code == NFS_ERR_NOTSUPP;
}

/* Tries the other minor version too when the user named one, so as to say what the server has. */
static enum nfs_attempt choose_minor_version(struct nfs_session *s, struct error *err)
{
	enum nfs_version wanted = (enum nfs_version)s->config->version;

	s->version = wanted == NFS_4_1 ? NFS_4_1 : NFS_4_2;

	uint32_t code = exchange_id(s);

	if (lacks_version(code)) {
		s->version = s->version == NFS_4_1 ? NFS_4_2 : NFS_4_1;
		code = exchange_id(s);
	}
	if (s->channel.reply.outcome == RPC_WRONG_VERSION || s->channel.reply.outcome == RPC_NO_PROGRAM) {
		error_set(err, "the server does not offer NFS 4%s",
			  wanted == NFS_BEST ? "" : "; try --nfs-version 3");
		return NFS_ABSENT;
	}
	if (lacks_version(code)) {
		error_set(err,
			  "of version 4 the server offers only NFS 4.0, which sharebench does not speak; "
			  "turn on 4.1 or 3 at the server, or mount the export and measure the directory");
		return NFS_ONLY_4_0;
	}
	if (code != NFS_OK) {
		nfs_fail(s, code, err);
		return nfs_attempt_for(s, code);
	}
	if (wanted == NFS_BEST || wanted == s->version)
		return NFS_ATTACHED;
	error_set(err, "the server does not offer NFS %s; try --nfs-version %s", nfs_version_name(wanted),
		  nfs_version_name(s->version));
	return NFS_ABSENT;
}

static uint32_t create_session(struct nfs_session *s)
{
	struct nfs4_compound c = compound_begin_bare(s);

	s->v4.max_request = (uint32_t)max_u64(s->config->wsize, MIB) + NFS_OVERHEAD;
	s->v4.max_reply = (uint32_t)max_u64(s->config->rsize, MIB) + NFS_OVERHEAD;
	s->v4.max_operations = OPERATIONS_WANTED;
	s->v4.slots = s->depth;
	nfs4_put_create_session(&c, &s->v4);

	uint32_t code = compound_call_bare(s);

	if (code != NFS_OK)
		return code;
	nfs4_get_create_session(&s->channel.in, &s->v4);
	if (channel_check(&s->channel) && (!s->v4.slots || s->v4.max_operations < OPERATIONS_NEEDED ||
					   min_u64(s->v4.max_request, s->v4.max_reply) < MESSAGE_NEEDED))
		channel_break(&s->channel,
			      "the server grants a session that is too small to use; try --nfs-version 3");
	s->has_session = true;
	s->window = s->v4.slots = (uint32_t)min_u64(s->v4.slots, s->depth);
	return nfs_checked(s, code);
}

/* A server opens nothing for a client until it has said that it has no state to reclaim. */
static uint32_t reclaim_nothing(struct nfs_session *s)
{
	struct nfs4_compound c = compound_at(s, NULL);

	nfs4_put_reclaim_complete(&c);

	uint32_t code = compound_call(s);

	return code == NFS_ERR_COMPLETE_ALREADY ? NFS_OK : code;
}

static uint32_t find_root(struct nfs_session *s)
{
	struct nfs4_compound c = compound_at(s, NULL);

	nfs4_put_op(&c, NFS4_PUTROOTFH);
	nfs4_put_op(&c, NFS4_GETFH);

	uint32_t code = compound_call(s);

	if (code == NFS_OK) {
		nfs4_get_op(&s->channel.in, NFS4_PUTROOTFH);
		nfs4_get_getfh(&s->channel.in, &s->root);
	}
	return nfs_checked(s, code);
}

/* The file system's limit, which is 0 if it has none, within the session's. */
static uint64_t limit_within(uint64_t limit, uint32_t message_size)
{
	uint64_t room = message_size - NFS_OVERHEAD;

	room -= room > PAGE ? room % PAGE : room % 4;
	return limit ? min_u64(limit, room) : room;
}

static uint32_t learn_limits(struct nfs_session *s)
{
	struct nfs_attributes limits;
	uint32_t code = nfs4_ask(s, &s->root, NFS4_WANT_LIMITS, &limits);

	if (code != NFS_OK)
		return code;
	limits.max_read = limit_within(limits.max_read, s->v4.max_reply);
	limits.max_write = limit_within(limits.max_write, s->v4.max_request);
	nfs_choose_sizes(s, &limits);
	s->lease_seconds = limits.lease_seconds ? limits.lease_seconds : LEASE_IF_UNSAID;
	s->quiet_ns = s->lease_seconds * NS_PER_S / 3;
	return NFS_OK;
}

enum nfs_attempt nfs4_start(struct nfs_session *s, struct error *err)
{
	const char *rest = s->target->url.path;

	s->protocol = &nfs4_protocol;

	enum nfs_attempt attempt = choose_minor_version(s, err);

	if (attempt != NFS_ATTACHED)
		return attempt;

	uint32_t code = create_session(s);

	if (code == NFS_OK)
		code = reclaim_nothing(s);
	if (code != NFS_OK) {
		nfs_fail(s, code, err);
		error_wrap(err, "cannot make an NFS %s session", nfs_version_name(s->version));
		return nfs_attempt_for(s, code);
	}
	code = find_root(s);
	if (code == NFS_ERR_NOENT || code == NFS_ERR_SERVERFAULT) {
		error_set(err, "the server exports nothing to this host in NFS 4; check its exports");
		s->suspects_port = true;
		return NFS_REFUSED;
	}
	if (code != NFS_OK)
		return nfs_explain_path(s, code, rest, err);
	code = nfs_descend(s, &rest);
	if (code == NFS_OK)
		code = learn_limits(s);
	return code == NFS_OK ? NFS_ATTACHED : nfs_explain_path(s, code, rest, err);
}

enum nfs_attempt nfs4_attach(struct nfs_session *s, struct error *err)
{
	uint16_t port = s->target->url.port ? s->target->url.port : NFS_PORT;

	return nfs_dial(s, &s->channel, port, RPC_NFS, 4, err) ? nfs4_start(s, err)
							       : nfs_explain_dial(s, err);
}

void nfs4_leave(struct nfs_session *s)
{
	struct nfs4_compound c;

	if (s->has_session) {
		c = compound_begin_bare(s);
		nfs4_put_destroy_session(&c, &s->v4);
		compound_call_bare(s);
	}
	if (s->has_client_id) {
		c = compound_begin_bare(s);
		nfs4_put_destroy_clientid(&c, &s->v4);
		compound_call_bare(s);
	}
}
