# Brings each node in turn to the inventory's package and settings, and stops at the first that fails.
# With `-e keelson_restart=true` it also restarts those that have them already.
- name: Restart or upgrade a Keelson cluster, node by node
  hosts: keelson
  become: true
  gather_facts: false
  serial: 1
  any_errors_fatal: true
  tasks:
    - name: Roll
      ansible.builtin.import_role: {name: keelson, tasks_from: roll}
