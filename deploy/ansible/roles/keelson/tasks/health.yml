# Through the node itself: another could still count it as up from before its restart, or never have heard of it.
- name: Wait until the node answers and the cluster is healthy
  ansible.builtin.command:
    argv: ["{{ keelson_command }}", cluster, health, --wait, --timeout, "{{ keelson_health_seconds }}",
           --bootstrap, "{{ keelson_address }}:7400"]
  environment: "{{ keelson_client }}"
  delegate_to: localhost
  become: false
  changed_when: false
