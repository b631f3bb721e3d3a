# Sets up the hosts that have no node yet. It restarts nothing: roll.yml does that.
- name: Install a secured Keelson cluster
  hosts: keelson
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Install
      ansible.builtin.import_role: {name: keelson, tasks_from: install}
