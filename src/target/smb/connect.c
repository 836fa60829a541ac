/* SPDX-License-Identifier: MIT */
/* Starts and ends a session. What the user asked for is either what the server agrees to, or an error. */
#include "os/system.h"
#include "target/smb/session.h"

#include <stdlib.h>

bool smb_call(struct smb_session *s, struct error *err)
{
	if (smb_channel_call(&s->channel))
		return true;
	*err = s->channel.failure;
	return false;
}

bool smb_malformed(struct smb_session *s, struct error *err)
{
	smb_channel_fail_malformed(&s->channel);
	*err = s->channel.failure;
	return false;
}

static bool open_link(struct link *link, const struct smb_session *s, const struct session_setup *setup,
		      struct error *err)
{
	const struct url *url = &s->target->url;
	const struct endpoint server = { .host = url->host, .port = url->port ? url->port : SMB_PORT };

	return link_connect(link, setup->scheduler, &server, &s->config->socket, setup->timeout_ns, err);
}

static bool speaks_smb1(const struct smb_session *s, const struct session_setup *setup)
{
	struct buffer request = { 0 };
	struct link link = { 0 };
	struct error ignored;
	const uint8_t *reply = NULL;

	smb1_negotiate(&request);
	if (open_link(&link, s, setup, &ignored) &&
	    link_send(&link, &(struct iovec){ request.data, request.length }, 1, &ignored) &&
	    scheduler_wait(setup->scheduler, &link.watch, POLL_READABLE, clock_now_ns() + 2 * NS_PER_S) &&
	    link_has_input(&link) && link.end - link.start >= SMB_FRAME_SIZE + 35)
		reply = link.received + link.start + SMB_FRAME_SIZE;

	/* A server that has chosen the dialect answers with 17 words. */
	bool speaks = reply && get_le32(reply) == SMB_MAGIC_SMB1 && reply[32] == 17;

	link_close(&link);
	buffer_free(&request);
	return speaks;
}

static bool explain_no_negotiation(struct smb_session *s, const struct session_setup *setup,
				   struct error *err)
{
	if (s->config->dialect && (!s->channel.broken || !speaks_smb1(s, setup)))
		return error_set(
			err,
			"the server does not accept SMB %s; leave --dialect out to get the highest it has",
			smb_dialect_name(s->offer.dialects[0]));
	if (s->config->dialect || speaks_smb1(s, setup))
		return error_set(
			err, "the server refuses SMB2 and speaks only SMB1; turn SMB2 on there (in Samba: "
			     "server max protocol = SMB3), or mount the share and measure that directory");
	if (!s->channel.broken)
		return error_set(
			err, "the server refuses every dialect from SMB 2.0.2 to 3.1.1 (%s); check its log",
			ntstatus_name(s->channel.replies[0].header.status).text);
	return error_wrap(err, "no SMB2 server answers on this port");
}

static bool check_terms(const struct smb_session *s, struct error *err)
{
	const struct smb_terms *terms = &s->channel.terms;
	const struct smb_config *config = s->config;
	const char *dialect = smb_dialect_name(terms->dialect);

	if (config->encrypt == WISH_ON && !terms->cipher)
		return error_set(err,
				 "the server offers no encryption with SMB %s; turn it on there, or leave "
				 "--encrypt out",
				 dialect);
	if (config->encrypt >= WISH_ALGORITHM && terms->cipher != s->offer.ciphers[0])
		return error_set(err, "the server does not encrypt with %s in SMB %s; try --encrypt on",
				 smb_cipher_name(s->offer.ciphers[0]), dialect);
	if (config->sign >= WISH_ALGORITHM && terms->signing != s->offer.signings[0])
		return error_set(err, "the server does not sign with %s in SMB %s; try --sign on%s",
				 smb_signing_name(s->offer.signings[0]), dialect,
				 s->offer.signings[0] == SMB_HMAC ? ", or --dialect 2.1" : "");
	if (config->leases && (terms->dialect < SMB_2_1 || !(terms->capabilities & SMB_CAP_LEASING)))
		return error_set(err,
				 "the server grants no leases with SMB %s; turn them on there, or leave "
				 "--leases out",
				 dialect);
	return true;
}

static bool negotiate(struct smb_session *s, const struct session_setup *setup, struct error *err)
{
	struct smb_channel *channel = &s->channel;
	struct smb_terms terms;

	smb_make_offer(&s->offer, s->config);
	s->offer.host = s->target->url.host;
	/* With one GUID for all clients, Samba would hand them all to one process. */
	system_random(s->offer.guid, sizeof(s->offer.guid));
	system_random(s->offer.salt, sizeof(s->offer.salt));
	smb_add_negotiate(smb_channel_request(channel), &s->offer);
	if (!smb_call(s, err) || channel->replies[0].header.status != NT_OK)
		return explain_no_negotiation(s, setup, err);
	if (!smb_parse_negotiate(channel->replies[0].message, &s->offer, &terms))
		return smb_malformed(s, err);
	channel->terms = terms;
	return check_terms(s, err);
}

static void free_session(struct smb_session *s)
{
	smb_channel_free(&s->channel);
	buffer_free(&s->name);
	free(s->share);
	free(s->root);
	free(s);
}

struct session *smb_connect(const struct target *target, const struct session_setup *setup, struct error *err)
{
	struct smb_session *s = xcalloc(1, sizeof(*s));
	const char *path = target->url.path, *directory = strchr(path, '/');

	s->base.ops = target->ops;
	s->target = target;
	s->config = target->config;
	s->share = xstrndup(path, strcspn(path, "/"));
	s->root = xasprintf("%s%s%s", directory ? directory + 1 : "", directory && *setup->root ? "/" : "",
			    setup->root);
	system_random(&s->lease_salt, sizeof(s->lease_salt));
	smb_channel_init(&s->channel, setup->depth, &s->base.round_trips);
	if (!open_link(&s->channel.link, s, setup, err)) {
		if (err->kind == ERROR_RUN)
			error_hint(err, "check the host and the port, and that an SMB server runs there");
	} else if (negotiate(s, setup, err) && smb_log_in(s, err) && smb_enter_share(s, err)) {
		return &s->base;
	}
	free_session(s);
	return NULL;
}

void smb_disconnect(struct session *session)
{
	struct smb_session *s = smb_session_of(session);
	struct smb_channel *channel = &s->channel;
	bool transferring = channel->unsent.first;

	/* The buffers of transfers that nobody waited for may be gone, so their replies must not be read. */
	for (uint32_t i = 0; i < channel->pending_count; i++)
		transferring = transferring || channel->pending[i].io;
	if (!transferring) {
		smb_add_bare(smb_channel_request(channel), SMB_TREE_DISCONNECT);
		smb_channel_call(channel);
		channel->tree_id = 0;
		smb_add_bare(smb_channel_request(channel), SMB_LOGOFF);
		smb_channel_call(channel);
	}
	free_session(s);
}

void smb_describe(struct session *session, json_t *negotiated, json_t *warnings)
{
	const struct smb_session *s = smb_session_of(session);
	const struct smb_channel *channel = &s->channel;
	const struct smb_terms *terms = &channel->terms;
	bool multichannel = terms->dialect >= SMB_3_0 && terms->capabilities & SMB_CAP_MULTI_CHANNEL;

	json_set_text(negotiated, "dialect", smb_dialect_name(terms->dialect));
	json_set_text(negotiated, "signing",
		      channel->signs && !channel->encrypts ? smb_signing_name(terms->signing) : "off");
	json_set_text(negotiated, "cipher",
		      smb_cipher_name(channel->encrypts ? terms->cipher : SMB_NO_CIPHER));
	json_set_text(negotiated, "authentication",
		      s->anonymous	    ? "anonymous"
		      : s->config->kerberos ? "kerberos"
					    : "ntlmv2");
	json_set_flag(negotiated, "guest", s->guest || s->anonymous);
	json_set_count(negotiated, "max_read_bytes", smb_channel_io_limit(channel, terms->most_read));
	json_set_count(negotiated, "max_write_bytes", smb_channel_io_limit(channel, terms->most_write));
	json_set_count(negotiated, "credits", channel->most_credits);
	json_set_flag(negotiated, "leases", s->config->leases);
	json_set_flag(negotiated, "multichannel_offered", multichannel);
	socket_describe(channel->link.watch.fd, negotiated);
	if (channel->encrypts && s->config->sign >= WISH_ON)
		json_add_once(warnings,
			      "the session is encrypted, which takes the place of signing; add --encrypt off "
			      "to measure signing");
}
