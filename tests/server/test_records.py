"""Secrets, identities, clusters and the other things that are only stored."""

import pytest
from databricks.sdk import errors
from databricks.sdk.service import compute, iam, settings, sql
from databricks.sdk.service.workspace import AclPermission


def test_secrets(server, w):
    w.secrets.create_scope("s")
    w.secrets.put_secret("s", "text", string_value="é\0x")
    w.secrets.put_secret("s", "bytes", bytes_value="AP8=")
    assert w.dbutils.secrets.get("s", "text") == "é\0x"
    assert w.secrets.get_secret("s", "bytes").value == "AP8="
    listed = server.call("GET", "/api/2.0/secrets/list?scope=s")["secrets"]
    assert [sorted(each) for each in listed] == [["key", "last_updated_timestamp"]] * 2

    w.secrets.put_acl("s", "ann", AclPermission.READ)
    assert w.secrets.get_acl("s", "ann").permission == AclPermission.READ
    w.secrets.delete_acl("s", "ann")
    assert [acl.principal for acl in w.secrets.list_acls("s")] == [w.current_user.me().user_name]

    with pytest.raises(errors.ResourceAlreadyExists):
        w.secrets.create_scope("s")
    for key, value in [("a b", "x"), ("k", None), ("k", "x" * 131_073)]:
        with pytest.raises(errors.InvalidParameterValue):
            w.secrets.put_secret("s", key, string_value=value)
    w.secrets.delete_scope("s")
    w.secrets.create_scope("s")
    with pytest.raises(errors.ResourceDoesNotExist):
        w.secrets.get_secret("s", "text")


def test_users_groups_and_service_principals(server, w):
    me = w.current_user.me()
    assert "@" in me.user_name
    assert [group.display for group in me.groups] == ["admins", "users"]
    ann = w.users.create(user_name="ann@example.com", display_name="Ann")
    robot = w.service_principals.create(display_name="robot")
    assert robot.application_id
    group = w.groups.create(display_name="team", members=[iam.ComplexValue(value=ann.id)])

    def patch(api, record, op, path=None, value=None):
        api.patch(record.id, operations=[iam.Patch(iam.PatchOp(op), path, value)])
        return api.get(record.id)

    joined = patch(w.groups, group, "add", value={"members": [{"value": robot.id}]})
    assert [member.display for member in joined.members] == ["Ann", "robot"]
    assert [each.value for each in w.users.get(ann.id).groups] == [group.id]
    left = patch(w.groups, group, "remove", f'members[value eq "{robot.id}"]')
    assert [member.value for member in left.members] == [ann.id]
    assert patch(w.users, ann, "replace", "active", "false").active is False

    def found(text):
        return [user.id for user in w.users.list(filter=text, count=1)]

    assert found("") == [me.id, ann.id]
    assert found('USERNAME eq "Ann@example.com"') == [ann.id]
    assert found('displayName sw "x" or active eq true and emails.value co "@"') == [me.id]
    with pytest.raises(errors.BadRequest):
        found("userName is ann")
    with pytest.raises(errors.ResourceConflict):
        w.users.create(user_name="ANN@example.com")
    w.users.delete(ann.id)
    assert w.groups.get(group.id).members == []
    assert server.call("GET", f"/api/2.0/preview/scim/v2/Users/{ann.id}", status=404)["detail"]


def test_a_cluster_goes_through_its_states(w):
    pool = w.instance_pools.create("pool", w.clusters.select_node_type(local_disk=True))
    policy = w.cluster_policies.create(name="small", definition="{}")
    version = w.clusters.select_spark_version(long_term_support=True)
    uses = {"instance_pool_id": pool.instance_pool_id, "policy_id": policy.policy_id}
    cluster = w.clusters.create(version, cluster_name="c", num_workers=1, **uses).cluster_id

    def settled():
        w.clusters.get(cluster)
        return w.clusters.get(cluster)

    assert settled().state == compute.State.RUNNING
    w.clusters.resize(cluster, num_workers=3)
    changes = compute.UpdateClusterResource(cluster_name="d", num_workers=9)
    w.clusters.update(cluster, "cluster_name", cluster=changes)
    assert (settled().cluster_name, settled().num_workers) == ("d", 3)
    with pytest.raises(errors.InvalidState):
        w.cluster_policies.delete(policy.policy_id)
    w.clusters.delete(cluster)
    assert settled().state == compute.State.TERMINATED
    with pytest.raises(errors.InvalidState):
        w.clusters.resize(cluster, num_workers=1)
    w.clusters.edit(cluster, version)
    assert (settled().state, settled().policy_id) == (compute.State.TERMINATED, None)
    running = compute.ListClustersFilterBy(cluster_states=[compute.State.RUNNING])
    assert list(w.clusters.list(filter_by=running)) == []

    events = w.clusters.events(cluster, order=compute.GetEventsOrder.ASC, limit=3)
    assert " ".join(event.type.value for event in events) == (
        "CREATING RUNNING RESIZING UPSIZE_COMPLETED EDITED RUNNING TERMINATING EDITED"
    )
    w.clusters.permanent_delete(cluster)
    with pytest.raises(errors.ResourceDoesNotExist):
        w.clusters.get(cluster)


def test_policies_and_pools(w):
    policy = w.cluster_policies.create(name="a", definition="{}", description="old").policy_id
    w.cluster_policies.edit(policy, name="b", definition='{"x": {}}')
    (edited,) = w.cluster_policies.list()
    assert (edited.name, edited.description, bool(edited.creator_user_name)) == ("b", None, True)
    with pytest.raises(errors.ResourceAlreadyExists):
        w.cluster_policies.create(name="b")
    with pytest.raises(errors.InvalidParameterValue):
        w.cluster_policies.create(name="c", definition="[")
    pool = w.instance_pools.create("p", "local").instance_pool_id
    with pytest.raises(errors.InvalidParameterValue):
        w.instance_pools.edit(pool, "p", "other")
    w.instance_pools.delete(pool)
    with pytest.raises(errors.ResourceDoesNotExist):
        w.instance_pools.get(pool)


def test_permissions(server, w):
    def entry(user, level):
        return [
            iam.AccessControlRequest(user_name=user, permission_level=iam.PermissionLevel(level))
        ]

    def direct(reply):
        held = ((e.user_name, p) for e in reply.access_control_list for p in e.all_permissions)
        return {user: each.permission_level.value for user, each in held if not each.inherited}

    target = ("warehouses", server.warehouse)
    w.permissions.set(*target, access_control_list=entry("ann", "CAN_USE"))
    w.permissions.update(*target, access_control_list=entry("bob", "CAN_MANAGE"))
    assert direct(w.permissions.get(*target)) == {"ann": "CAN_USE", "bob": "CAN_MANAGE"}
    assert direct(w.permissions.set(*target, access_control_list=[])) == {}
    levels = w.clusters.get_permission_levels("any").permission_levels
    assert [each.permission_level.value for each in levels][-1] == "CAN_MANAGE"


def test_saved_queries_and_alerts_by_both_apis(w):
    fields = sql.CreateQueryRequestQuery(display_name="q", query_text="SELECT 1", description="d")
    query = w.queries.create(query=fields)
    assert w.queries.create(query=fields).display_name == "q (1)"
    with pytest.raises(errors.ResourceAlreadyExists):
        w.queries.create(query=fields, auto_resolve_display_name=False)
    change = sql.UpdateQueryRequestQuery(display_name="other", query_text="SELECT 2")
    changed = w.queries.update(query.id, "query_text,description", query=change)
    assert (changed.display_name, changed.query_text, changed.description) == (
        "q",
        "SELECT 2",
        None,
    )
    with pytest.raises(errors.InvalidParameterValue):
        w.queries.update(query.id, "id", query=change)

    assert [each.name for each in w.queries_legacy.list(page_size=1)] == ["q", "q (1)"]
    w.query_visualizations_legacy.create({}, query.id, "TABLE", name="v")
    assert [each.display_name for each in w.queries.list_visualizations(query.id)] == ["v"]
    options = sql.AlertOptions(column="n", op=">", value=5)
    alert = w.alerts.get(w.alerts_legacy.create("a", options, query.id).id)
    assert alert.condition.op == sql.AlertOperator.GREATER_THAN
    assert [(each.options, each.query.id) for each in w.alerts_legacy.list()] == [
        (options, query.id)
    ]

    w.queries.delete(query.id)
    assert [each.display_name for each in w.queries.list(page_size=1)] == ["q (1)"]
    w.queries_legacy.restore(query.id)
    assert w.queries_legacy.get(query.id).query == "SELECT 2"


def test_workspace_settings(server, w):
    w.workspace_conf.set_status({"enableTokensConfig": "true"})
    assert w.workspace_conf.get_status("enableTokensConfig,other") == {
        "enableTokensConfig": "true",
        "other": None,
    }
    setting = settings.DefaultNamespaceSetting(settings.StringMessage("shop"))
    w.settings.default_namespace.update(True, setting, "namespace.value")
    assert w.settings.default_namespace.get().namespace.value == "shop"

    credential = w.git_credentials.create("gitHub", personal_access_token="private").credential_id
    assert "private" not in str(server.call("GET", f"/api/2.0/git-credentials/{credential}"))
    made = w.ip_access_lists.create("office", settings.ListType.ALLOW, ip_addresses=["192.0.2.1"])
    w.ip_access_lists.update(made.ip_access_list.list_id, enabled=False)
    assert [(each.label, each.enabled) for each in w.ip_access_lists.list()] == [("office", False)]
    script = w.global_init_scripts.create("s", "ZWNobw==").script_id
    assert w.global_init_scripts.get(script).script == "ZWNobw=="
    assert "script" not in server.call("GET", "/api/2.0/global-init-scripts")["scripts"][0]
    email = settings.Config(email=settings.EmailConfig(["a@example.com"]))
    w.notification_destinations.create(display_name="n", config=email)
    assert [each.destination_type.value for each in w.notification_destinations.list()] == ["EMAIL"]
    w.instance_profiles.add("arn:a")
    with pytest.raises(errors.ResourceAlreadyExists):
        w.instance_profiles.add("arn:a")
    w.instance_profiles.remove("arn:a")
    assert list(w.instance_profiles.list()) == []
